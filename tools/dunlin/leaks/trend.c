// The judgement rests on the lasting amount: at each time, the least that the amount ever was from
// then on. That can only rise. A leak raises it in several steps, late as well as early, and by
// more than the amount swings or than sampling could explain.
#include "tools/dunlin/leaks/trend.h"

#include <math.h>

// Shares of the time: start-up lasts until the first, and the late part begins at the second.
static const double STARTED = 0.2, LATE = 0.6;

// Late growth against that of the equally long part before it. A cache's falls below this.
static const double LEAST_PERSISTENCE = 0.25;

// Late growth against the whole amount. A closer look at a curve's flat end needs more.
static const double LEAST_LATE_SHARE = 0.01, LEAST_LATE_SHARE_ZOOMED = 0.04;

// How much of the time the growth must be spread over.
static const double LEAST_SPREAD = 0.2, LEAST_SPREAD_ON_FEW_LOOKS = 0.45;

// In standard deviations of the sampling noise.
static const double SURE = 4, FAIRLY_SURE = 2.4;

enum { FEWEST_RISES = 3, SOME_LOOKS = 12, MANY_LOOKS = 60, QUARTERS = 4 };

struct curve {
  int count;  // of the floors that are known
  const float *floors;
  double lasting[STEPS + 1];  // the last is the amount at the end
  double swing;               // the most that came and went after start-up
  double top;                 // the amount at the end, less what is likely to go again
};

static int step_of(const struct curve *curve, double share) {
  return (int)lround(share * curve->count);
}

static struct curve curve_of(const struct series *series, int zoom, int count) {
  struct curve curve = {.count = count, .floors = series->floors[zoom]};
  double *lasting = curve.lasting;
  lasting[count] = (double)series->amount;
  for (int i = count; i-- > 0;) lasting[i] = fmin(curve.floors[i], lasting[i + 1]);
  for (int i = step_of(&curve, STARTED); i < count; i++) {
    curve.swing = fmax(curve.swing, curve.floors[i] - lasting[i]);
  }
  // Swings shorter than a step do not show in the floors, but the amount at the end may be in one.
  double largest_rise = 0;
  for (int i = 1; i < count; i++) largest_rise = fmax(largest_rise, lasting[i] - lasting[i - 1]);
  if (lasting[count] - lasting[count - 1] > 2 * largest_rise) lasting[count] = lasting[count - 1];
  int last_swing = count - 1;
  while (last_swing > 0 && curve.floors[last_swing] - lasting[last_swing] < curve.swing / 2) {
    last_swing--;
  }
  curve.top = fmax(lasting[last_swing], lasting[count] - curve.swing);
  return curve;
}

static double lasting_at(const struct curve *curve, double share) {
  return fmin(curve->lasting[step_of(curve, share)], curve->top);
}

// The first step by which the lasting amount has passed this.
static int step_passing(const struct curve *curve, double amount) {
  int step = 0;
  while (step < curve->count && curve->lasting[step] <= amount) step++;
  return step;
}

// Samples that stay add the same error to both ends of a difference.
static bool stands_out(const struct evidence *evidence, double from, double to, double deviations) {
  double sampled = fmin(from + to, to - from + 2 * evidence->freed);
  return to > from && to - from >= deviations * sqrt(evidence->sample_bytes * fmax(sampled, 0));
}

static bool is_spread_out(const struct curve *curve, const struct evidence *evidence) {
  double base = lasting_at(curve, STARTED), growth = curve->top - base;
  int rises = 0;
  for (int i = 1; i <= curve->count; i++) {
    rises += curve->lasting[i] - curve->lasting[i - 1] > growth / (2 * STEPS);
  }
  int steps = step_passing(curve, base + 0.9 * growth) - step_passing(curve, base + 0.1 * growth);
  double least = evidence->looks < FEWEST_RISES ? LEAST_SPREAD_ON_FEW_LOOKS : LEAST_SPREAD;
  return rises >= FEWEST_RISES && steps >= least * curve->count;
}

// Tells a leak under a larger sawtooth.
static bool troughs_rise_evenly(const struct curve *curve, double growth) {
  double before = -INFINITY;
  for (int quarter = 0; quarter < QUARTERS; quarter++) {
    double trough = INFINITY;
    for (int i = quarter * curve->count / QUARTERS; i < (quarter + 1) * curve->count / QUARTERS;
         i++) {
      trough = fmin(trough, curve->floors[i]);
    }
    if (trough - before < growth / (1.5 * QUARTERS)) return false;
    before = trough;
  }
  return true;
}

static bool outgrows_swings(const struct curve *curve, const struct evidence *evidence) {
  double growth = curve->top - lasting_at(curve, STARTED);
  // A few looks at something that comes and goes may each find more by chance. Start-up's growth
  // may be first seen after start-up, and does not excuse that.
  double lasting_growth = fmin(growth, 2 * (curve->top - lasting_at(curve, LATE)));
  if (evidence->looks < SOME_LOOKS && evidence->freed > lasting_growth / 4) return false;
  return growth >= curve->swing || (evidence->looks >= MANY_LOOKS && growth >= curve->swing / 2 &&
                                    troughs_rise_evenly(curve, growth));
}

static bool persists(const struct curve *curve, double end, int zoom) {
  double late = end - lasting_at(curve, LATE);
  double before = lasting_at(curve, LATE) - lasting_at(curve, STARTED);
  return late >= LEAST_PERSISTENCE * before &&
         late >= end * (zoom == 0 ? LEAST_LATE_SHARE : LEAST_LATE_SHARE_ZOOMED);
}

static bool is_growing(const struct curve *curve, const struct evidence *evidence, int zoom) {
  double started = lasting_at(curve, STARTED), late = lasting_at(curve, LATE);
  // Where samples also leave, chance alone makes some of thousands of sites rise for a while.
  bool has_turnover = evidence->freed > curve->top - started;
  return curve->top - started >= (1 - STARTED) * evidence->least_growth &&
         stands_out(evidence, curve->lasting[0], curve->top, SURE) &&
         (!has_turnover || stands_out(evidence, started, curve->top, SURE)) &&
         stands_out(evidence, late, curve->top, FAIRLY_SURE) && persists(curve, curve->top, zoom) &&
         is_spread_out(curve, evidence) && outgrows_swings(curve, evidence);
}

static struct trend measure(const struct curve *curve, struct range range, int zoom) {
  double base = curve->lasting[0], end = curve->lasting[curve->count];
  double early = lasting_at(curve, STARTED) - base, later = curve->top - base - early;
  if (early > later)
    return (struct trend){COURSE_GROWING, zoom, later / (1 - STARTED), range.from_ns};
  double growth = (curve->swing < later / 10 ? end : curve->top) - base;
  // It began about one rise before the first.
  int first = step_passing(curve, base + growth / 100);
  int second = step_passing(curve, curve->lasting[first]);
  uint64_t step_ns = (range.to_ns - range.from_ns) / STEPS;
  uint64_t since_ns = range.from_ns + (uint64_t)fmax(0, 2 * first - second - 1) * step_ns;
  return (struct trend){COURSE_GROWING, zoom, growth, since_ns};
}

struct trend trend_of(const struct evidence *evidence) {
  const struct series *series = evidence->series;
  if (series->floors == NULL) return (struct trend){.course = COURSE_FLAT};
  double wider_swing = 0;
  for (int zoom = 0; zoom < zoom_count(evidence->range); zoom++) {
    struct range range = zoom_range(evidence->range, zoom);
    int count = step_at(range, evidence->known_to_ns, STEPS) + 1;
    if (count < STEPS / 2) break;
    struct curve curve = curve_of(series, zoom, count), whole = curve_of(series, zoom, STEPS);
    // Seen closely, one tooth of a saw is a ramp.
    if (curve.top - curve.lasting[0] > 2 * wider_swing && is_growing(&curve, evidence, zoom) &&
        (count == STEPS || persists(&whole, whole.top + evidence->unknown, zoom))) {
      return measure(&curve, range, zoom);
    }
    wider_swing = fmax(wider_swing, curve.swing);
  }
  struct curve whole = curve_of(series, 0, STEPS);
  double growth = whole.top - whole.lasting[0];
  bool has_grown = growth >= fmax(evidence->least_growth, whole.swing) &&
                   stands_out(evidence, whole.lasting[0], whole.top, SURE);
  return (struct trend){has_grown ? COURSE_LEVELLED : COURSE_FLAT, .growth = growth};
}

double trend_span(const struct series *series, int zoom) {
  double low = (double)series->amount, high = low;
  for (int i = (int)lround(STARTED * STEPS); series->floors != NULL && i < STEPS; i++) {
    low = fmin(low, series->floors[zoom][i]);
    high = fmax(high, series->floors[zoom][i]);
  }
  return high - low;
}
