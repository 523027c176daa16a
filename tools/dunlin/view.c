// `dunlin view`
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/dunlin/commands.h"
#include "tools/dunlin/page/browser.h"
#include "tools/dunlin/page/page.h"
#include "tools/dunlin/support/output.h"

static const char SUFFIX[] = ".html";

// An absolute path, which no browser takes for a flag, of a new file that only its owner can read.
static enum status create_private_file(struct builder *path) {
  const char *folder = getenv("TMPDIR");
  if (folder == NULL || *folder == '\0') folder = "/tmp";
  char *absolute = realpath(folder, NULL);
  int descriptor = -1;
  if (absolute != NULL) {
    builder_format(path, "%s/dunlin-XXXXXX%s", absolute, SUFFIX);
    builder_text(path);
    descriptor = mkstemps(path->bytes, sizeof SUFFIX - 1);
  }
  int error = errno;
  free(absolute);
  if (descriptor < 0) {
    return FAIL("cannot write to %s: %s; TMPDIR names another folder", folder, strerror(error));
  }
  close(descriptor);
  return STATUS_DONE;
}

static enum status show(struct web_page *page, const char *path) {
  struct output output;
  if (output_open(&output, path) != STATUS_DONE) return STATUS_FAILED;
  page_write(output.stream, page);
  if (output_close(&output) != STATUS_DONE) return STATUS_FAILED;
  output_open(&output, NULL);
  fprintf(output.stream, "%s\n", path);
  enum status status = output_close(&output);
  if (!browser_open(path))
    say("found no browser to start, so open that file yourself, or set BROWSER");
  return status;
}

static enum status view(struct inquiry *inquiry, const char *operand) {
  enum status status = inquiry_open(inquiry, operand, NULL);
  if (status != STATUS_DONE) return status;
  struct web_page *page = page_load(inquiry, usual_page_limits);
  if (page == NULL) return STATUS_FAILED;
  struct builder path = {0};
  status = create_private_file(&path);
  if (status == STATUS_DONE) status = show(page, path.bytes);
  free(path.bytes);
  page_free(page);
  return status;
}

int command_view(char **words) {
  struct inquiry inquiry = {0};
  const struct syntax syntax = {
      .command = "view",
      .operands = "DIR|FILE [options]",
      .about =
          "Opens a recording in the browser: a timeline, flame graphs and tables of every event.\n"
          "It prints the path of the page, a private file. 'dunlin export -o FILE.html' writes one "
          "to keep.",
      .examples =
          "  dunlin view rec\n"
          "  dunlin view rec --last 15m --event alloc\n"
          "  BROWSER=firefox dunlin view rec --event wall --slower-than p99\n",
      .sets = {query_flags(&inquiry.query), span_flags(&inquiry.query.spans),
               scope_flags(&inquiry.scope)},
  };
  enum status status;
  char **operand = flags_parse(&syntax, words, &status);
  if (operand != NULL) status = view(&inquiry, *operand);
  inquiry_release(&inquiry);
  return status;
}
