// Permutation importance: how much a stored tree's error on its held rows rises when one variable
// is shuffled among them.
#pragma once
#include "random.h"

typedef struct {
  u32 row, donor, fork;
} Walker;

// The summed squared error when each held row takes variable `swapped` from its donor. All rows
// descend together, so that their lookups overlap; one that reaches a leaf drops out.
OUTLINE double squared_error(const Forest *f, Walker *walkers, u32 count, u32 swapped) {
  const Fork *forks = f->forks;
  const Variable *variables = f->variables;
  double total = 0;
  while (count) {
    u32 kept = 0;
    for (u32 i = 0; i < count; i++) {
      Walker walker = walkers[i];
      const Fork *fork = forks + walker.fork;
      if (RARELY(!fork->left)) {
        double error = fork->prediction - sum_of(f, f->single[walker.row]);
        total += error * error;
        continue;
      }
      double x = variables[fork->variable].x[fork->variable == swapped ? walker.donor : walker.row];
      walkers[kept++] = (Walker){walker.row, walker.donor, fork->left + (x > fork->cut)};
    }
    count = kept;
  }
  return total;
}

// `walkers` is scratch with room for every row.
static void add_rises(Forest *f, u32 count, u64 state, Walker *walkers, double *rise) {
  if (!count) return;
  for (u32 i = 0; i < count; i++) walkers[i] = (Walker){f->held[i], f->held[i], 0};
  const double unshuffled = squared_error(f, walkers, count, 0);
  for (u32 v = 0; v < f->is.variables; v++) {
    for (u32 i = 0; i < count; i++) {
      u32 pick = below((u32)next(&state), i + 1);
      walkers[i] = (Walker){f->held[i], walkers[pick].donor, 0};
      walkers[pick].donor = f->held[i];
    }
    rise[v] += (squared_error(f, walkers, count, v) - unshuffled) / count;
  }
}
