#include "tools/dunlin/support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dunlin/support/memory.h"
#include "tools/dunlin/support/progress.h"

static ssize_t write_all(void *cookie, const char *bytes, size_t size) {
  struct output *output = cookie;
  output->written += size;
  if (output->is_file) {
    progress_show("Writing", output->written, 0);
  } else {
    progress_clear();
  }
  for (size_t done = 0; done < size && output->error == 0;) {
    ssize_t written = write(output->descriptor, bytes + done, size - done);
    if (written >= 0) {
      done += written;
    } else if (errno != EINTR) {
      output->error = errno;
    }
  }
  return output->error == 0 ? (ssize_t)size : 0;
}

enum status output_open(struct output *output, const char *path) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  *output = (struct output){.descriptor = STDOUT_FILENO};
  if (path != NULL && strcmp(path, "-") != 0) {
    output->path = path;
    output->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (output->descriptor < 0) return FAIL("cannot write %s: %s", path, strerror(errno));
  }
  struct stat file;
  output->is_file = fstat(output->descriptor, &file) == 0 && S_ISREG(file.st_mode);
  output->stream = fopencookie(output, "w", (cookie_io_functions_t){.write = write_all});
  if (output->stream == NULL) out_of_memory();
  return STATUS_DONE;
}

int output_screen_width(int descriptor) {
  struct winsize size;
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static void remove_file(const struct output *output) {
  struct stat file;
  if (lstat(output->path, &file) == 0 && S_ISREG(file.st_mode)) unlink(output->path);
}

enum status output_close(struct output *output) {
  fclose(output->stream);
  progress_clear();
  if (output->path != NULL && close(output->descriptor) != 0 && output->error == 0) {
    output->error = errno;
  }
  if (output->error == 0 || output->error == EPIPE) return STATUS_DONE;
  if (output->path == NULL) return FAIL("cannot write the output: %s", strerror(output->error));
  remove_file(output);
  return FAIL("cannot write %s: %s", output->path, strerror(output->error));
}

enum status output_discard(struct output *output) {
  if (output_close(output) == STATUS_DONE && output->path != NULL) remove_file(output);
  return STATUS_FAILED;
}
