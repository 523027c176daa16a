#include "tools/dunlin/scrape/choice.h"

enum belonging choice_judge(struct choice choice, const struct run_files *run) {
  if (!scope_chooses_runs(choice.served) && !scope_chooses_runs(choice.asked)) return RUN_CHOSEN;
  struct segment *facts = glance_at_run(run);
  if (facts == NULL) return RUN_UNTOLD;
  bool is_chosen = scope_has_run(choice.served, facts) && scope_has_run(choice.asked, facts);
  segment_free(facts);
  return is_chosen ? RUN_CHOSEN : RUN_PASSED_OVER;
}
