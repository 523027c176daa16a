#include "tools/dunlin/scrape/choice.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/dunlin/support/human.h"

static enum belonging judge_file(struct choice choice, const struct run_file *file) {
  int fd = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return RUN_UNTOLD;
  struct segment *segment = NULL;
  enum belonging belonging = RUN_UNTOLD;
  if (segment_advance(fd, (struct reach){.length_ns = 1}, &segment) &&
      segment->property_count > 0) {
    bool is_chosen = scope_has_run(choice.served, segment) && scope_has_run(choice.asked, segment);
    belonging = is_chosen ? RUN_CHOSEN : RUN_PASSED_OVER;
  }
  segment_free(segment);
  close(fd);
  return belonging;
}

enum belonging choice_judge(struct choice choice, const struct run_files *run) {
  if (!scope_chooses_runs(choice.served) && !scope_chooses_runs(choice.asked)) return RUN_CHOSEN;
  enum belonging belonging = judge_file(choice, last_file(run));
  // The last segment may be just beginning.
  if (belonging == RUN_UNTOLD && run->count > 1) belonging = judge_file(choice, last_file(run) - 1);
  return belonging;
}

uint64_t file_written_ns(const struct run_file *file) {
  struct stat status;
  if (stat(file->path, &status) != 0) return 0;
  return status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
}
