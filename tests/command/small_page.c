#include "tests/command/small_page.h"

#include "tools/dunlin/page/page.h"
#include "tools/dunlin/support/output.h"

bool write_small_page(const char *folder, const char *path, size_t bytes, size_t nodes,
                      size_t cells, size_t threads) {
  struct inquiry inquiry = {0};
  struct web_page *page = NULL;
  if (inquiry_open(&inquiry, folder, NULL) == STATUS_DONE) {
    page = page_load(&inquiry, (struct page_limits){bytes, nodes, cells, threads});
  }
  struct output output;
  bool is_written = page != NULL && output_open(&output, path) == STATUS_DONE;
  if (is_written) {
    page_write(output.stream, page);
    is_written = output_close(&output) == STATUS_DONE;
  }
  if (page != NULL) page_free(page);
  inquiry_release(&inquiry);
  return is_written;
}
