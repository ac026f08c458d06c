// Chooses a large node's split. The four lanes take neighbouring candidates.
#pragma once
#include "gain.h"
#include "random.h"

typedef struct {
  i32 gain, blur;  // The gain is negative if no drawn variable varies in the node.
  u32 variable;
  u32 index;  // Of the candidate; for a sorted variable, the number of rows on its left.
  Mass left;
  i32 last_level;  // On the left.
  double cut;
} Split;

INLINE Search start_node(const Forest *f, const Node *node) {
  return start_search(f, (i64x2){node->mass, node->mass}, (i64x2){node->mass, node->mass});
}

// The last four candidates may run past the node's end, where nothing is left on the right.
INLINE void consider_inside(Search *s, i64x2 a, i64x2 b, i32x4 barred) {
  consider(s, a, b, barred | (counts(s, a, b) >= s->count));
}

// The best of the lanes. Each gain is ranked with its inverted index below it: the first wins ties.
INLINE Split finish(const Forest *f, const Search *s, u32 candidates, u32 v) {
  i32x4 index = (s->age + (i32)((candidates - 1) / 4)) * 4 + (i32x4){0, 1, 2, 3};
  i64x2 a = (i64x2)SHUFFLE(~index, s->best, 0, 4, 1, 5);
  i64x2 b = (i64x2)SHUFFLE(~index, s->best, 2, 6, 3, 7);
  a = __builtin_elementwise_max(a, b);
  i64 ranked = a[0] > a[1] ? a[0] : a[1];
  return (Split){.gain = ranked >> 32, .blur = blur(f, s)[0], .variable = v, .index = ~(u32)ranked};
}

// A candidate lies before each row whose level is above the last row's.
OUTLINE void search_sorted(const Forest *f, const Node *node, u32 v, Split *best) {
  const Variable *variable = f->variables + v;
  const u32 *first = variable->sorted + node->begin, *end = first + node->size, *rows = first;
  const i32 *level = variable->level;
  const Mass *mass = f->mass;
  Mass *prefix = f->prefix;
  Search search = start_node(f, node);
  i32x4 before = (i32x4){0} + INT32_MAX;
  i64x2 sum = {0};
  do {
    i32x4 levels = {level[rows[0]], level[rows[1]], level[rows[2]], level[rows[3]]};
    i64x2 even = {mass[rows[0]], mass[rows[2]]}, odd = {mass[rows[1]], mass[rows[3]]};
    i64x2 pairs = even + odd, to_even = sum + SHUFFLE((i64x2){0}, pairs, 0, 2);
    i64x2 a = SHUFFLE(to_even, to_even + even, 0, 2), b = SHUFFLE(to_even, to_even + even, 1, 3);
    sum = SHUFFLE(to_even + pairs, sum, 1, 1);
    *(i64x2 *)prefix = a, *(i64x2 *)(prefix + 2) = b;
    consider_inside(&search, a, b, levels <= SHUFFLE(before, levels, 3, 4, 5, 6));
    before = levels, prefix += 4;
  } while ((rows += 4) < end);

  Split split = finish(f, &search, node->size, v);
  if (!beats(split.gain, best->gain)) return;
  u32 low = first[split.index - 1], high = first[split.index];
  split.left = f->prefix[split.index], split.last_level = level[low];
  split.cut = midpoint(variable->x[low], variable->x[high]);
  *best = split;
}

OUTLINE void fill_bins(Mass *bins, const u32 *rows, u32 size, const i32 *level, const Mass *mass) {
  const u32 *end = rows + size;
  for (; rows + 4 <= end; rows += 4) {
#pragma unroll
    for (u32 i = 0; i < 4; i++) bins[level[rows[i]]] += mass[rows[i]];
  }
  for (; rows < end; rows++) bins[level[*rows]] += mass[*rows];
}

// A variable with few levels needs no sorted list, and has few candidates.
OUTLINE void search_binned(Forest *f, const Node *node, u32 v, Split *best) {
  const Variable *variable = f->variables + v;
  Mass *bins = f->bins, *prefix = f->prefix, sum = 0;
  fill_bins(bins, f->lists + node->begin, node->size, variable->level, f->mass);
  u32 *present = f->spare, count = 0;
  for (u32 level = 0, levels = variable->levels; level < levels; level++) {
    Mass bin = bins[level];
    bins[level] = 0;
    prefix[count] = sum += bin;
    present[count] = level;
    count += bin != 0;
  }
  prefix[count] = prefix[count + 1] = prefix[count + 2] = sum;
  Search search = start_node(f, node);
  for (const Mass *at = prefix; at < prefix + count; at += 4)
    consider_inside(&search, *(i64x2 *)at, *(i64x2 *)(at + 2), (i32x4){0});

  Split split = finish(f, &search, count, v);
  if (!beats(split.gain, best->gain)) return;
  u32 low = present[split.index], high = present[split.index + 1];
  split.left = prefix[split.index], split.last_level = low;
  split.cut = midpoint(variable->value[low], variable->value[high]);
  *best = split;
}

// A constant variable uses up its draw. Of equally good variables the first drawn wins.
INLINE Split choose_split(Forest *f, const Node *node) {
  Split best = {.gain = -1};
  u64 state = node->key;
  for (u32 k = 0; k < f->is.mtry; k++) {
    u32 v = draw_variable(&state, f->lots, k, f->is.variables);
    if (f->variables[v].sorted)
      search_sorted(f, node, v, &best);
    else
      search_binned(f, node, v, &best);
  }
  return best;
}
