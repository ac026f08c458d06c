// Grows the blocks. Nine nodes in ten are twigs, too small for lists or for a vector of their own
// candidates. So a split only divides masks, and twigs of like size, from many trees, are taken
// in waves: each lane searches its own twig, and loops run for predictable lengths.
#pragma once
#include "block.h"
#include "gain.h"
#include "random.h"

// From a mask of rows to a mask of their places in the column's order.
INLINE u64 places_of(const Twig *twig, const Column *column) {
  const i8x16 bytes = (i8x16)(i64x2){twig->rows, twig->rows};
  u64 absent = 0;
#pragma unroll
  for (u32 i = 0; i < WORD; i += 16) {
    i8x16 bits = pick_bytes(bytes, *(i8x16 *)(column->byte + i)) & *(i8x16 *)(column->bit + i);
    absent |= (u64)bits_of_16(bits == 0) << i;
  }
  return ~absent & twig->block->places;
}

// Lists each twig's trials, and returns their end. Copies of the last fill the final vector.
OUTLINE Trial *draw_trials(Forest *f, const Twig *twig, const Twig *end) {
  Trial *trial = f->trials;
  const u32 mtry = f->is.mtry, variables = f->is.variables;
  u32 *lots = f->lots;
  for (; twig < end; twig++) {
    u64 state = twig->key;
    u32 k = 0;
    do {
      const Column *column = twig->block->columns + draw_variable(&state, lots, k, variables);
      trial->places = places_of(twig, column), trial->mass = twig->mass, trial->column = column;
      trial++;
    } while (++k < mtry);
  }
  trial[0] = trial[1] = trial[2] = trial[-1];
  return trial;
}

// What a step of the search leaves behind, for each lane.
typedef struct {
  Mass left[4];
  i32 level[4];
} Step;

// A lane that runs out of rows reads the empty last entry, whose level is no rise.
INLINE i64x2 take_two(const Mass *entries[2], u64 places[2]) {
  i64x2 two = {entries[0][lowest(places[0])], entries[1][lowest(places[1])]};
  places[0] &= places[0] - 1, places[1] &= places[1] - 1;
  return two;
}

// Four trials, one in each lane. A candidate lies before each row whose level is a rise.
OUTLINE void search_four(const Forest *f, Trial t[4], Step *step, Step *end) {
  Search search = start_search(f, (i64x2){t[0].mass, t[1].mass}, (i64x2){t[2].mass, t[3].mass});
  u64 places[4];
  const Mass *entries[4];
#pragma unroll
  for (u32 lane = 0; lane < 4; lane++)
    places[lane] = t[lane].places, entries[lane] = t[lane].column->entry;
  const i64 field = f->level_field;
  i64x2 a = take_two(entries, places), b = take_two(entries + 2, places + 2);
  i64x2 left_a = a & ~field, left_b = b & ~field;
  *(i32x4 *)step->level = low_halves(a & field, b & field);
  step++;
  do {
    a = take_two(entries, places), b = take_two(entries + 2, places + 2);
    i32x4 levels = *(i32x4 *)step->level = low_halves(a & field, b & field);
    *(i64x2 *)step->left = left_a, *(i64x2 *)(step->left + 2) = left_b;
    consider(&search, left_a, left_b, levels <= *(i32x4 *)step[-1].level);
    left_a += a & ~field, left_b += b & ~field;
  } while (++step < end);

  const i32x4 blurs = blur(f, &search);
#pragma unroll
  for (u32 lane = 0; lane < 4; lane++) {
    const Step *best = end - 1 + search.age[lane];
    t[lane].gain = search.best[lane], t[lane].blur = blurs[lane], t[lane].mass = best->left[lane];
    t[lane].low = best[-1].level[lane] >> LEVEL_SHIFT,
    t[lane].high = best->level[lane] >> LEVEL_SHIFT;
  }
}

INLINE u64 rows_above(const Column *column, int8_t last) {
  u64 above = 0;
#pragma unroll
  for (u32 i = 0; i < WORD; i += 16)
    above |= (u64)bits_of_16(*(i8x16 *)(column->level + i) > last) << i;
  return above;
}

// Marks settle nearly every held row at once. One with the cut's own mark needs its exact value.
INLINE u64 held_above(const Twig *twig, const Column *column, double cut) {
  const i16 mark = mark_of(column->variable, cut);
  u64 above = 0, unsure = 0;
#pragma unroll
  for (u32 i = 0; i < HELD; i += 16) {
    const i16x8 *marks = (i16x8 *)(column->mark + i);
    i8x16 side = narrow(mark - marks[0], mark - marks[1]);
    above |= (u64)bits_of_16(side) << i, unsure |= (u64)bits_of_16(side == 0) << i;
  }
  for (unsure &= twig->held; RARELY(unsure); unsure &= unsure - 1)
    above |= (u64)(column->variable->x[twig->block->held[lowest(unsure)]] > cut) << lowest(unsure);
  return above & twig->held;
}

// Queues a twig by size, or as a leaf, without a branch. One with no held row predicts nothing.
INLINE void file_twig(Forest *f, Twig twig) {
  Twig **last = f->last + f->class_of[__builtin_popcountll(twig.rows) & -may_split(f, twig.mass)];
  Twig *slot = *last;
  *slot = twig;
  *last = slot + (twig.held != 0);
}

// Takes the twig's mean out of its rows, credits it to its held rows, and queues it again.
OUTLINE void recentre_twig(Forest *f, Twig twig) {
  const i64 centre = mean_of(f, twig.mass);
  twig.mass = centred(f, twig.mass, centre);
  for (u32 v = 0; v < f->is.variables; v++) {
    Column *column = twig.block->columns + v;
    for (u64 places = places_of(&twig, column); places; places &= places - 1) {
      Mass *entry = column->entry + lowest(places), level = *entry & LEVEL_FIELD;
      *entry = centred(f, *entry - level, centre) + level;
    }
  }
  for (u64 held = twig.held; held; held &= held - 1)
    f->tally[twig.block->held[lowest(held)]] += centre * (1 << TALLY_BITS);
  file_twig(f, twig);
}

OUTLINE void divide_twigs(Forest *f, const Twig *twig, const Twig *end) {
  for (const Trial *trial = f->trials; twig < end; twig++) {
    const Trial *best = trial++;
    for (u32 k = 1; k < f->is.mtry; k++, trial++)
      best = beats(trial->gain, best->gain) ? trial : best;
    if (best->gain < 0) {
      *f->last[0]++ = *twig;
    } else if (RARELY(best->gain < best->blur)) {
      recentre_twig(f, *twig);
    } else {
      const Column *by = best->column;
      const u64 held = held_above(twig, by, midpoint(by->value[best->low], by->value[best->high]));
      const u64 rows = twig->rows & rows_above(by, best->low);
      const Twig was = *twig;
      const Mass left = best->mass;
      file_twig(f,
                (Twig){left, child_key(was.key, 0), was.rows ^ rows, was.held ^ held, was.block});
      file_twig(f, (Twig){was.mass - left, child_key(was.key, 1), rows, held, was.block});
    }
  }
}

OUTLINE void count_votes(Forest *f) {
  i64 *tally = f->tally;
  for (const Twig *leaf = f->first[0], *end = f->last[0]; leaf < end; leaf++) {
    const i64 vote = vote_of(f, leaf->mass);
    const u32 *rows = leaf->block->held;
    u64 held = leaf->held;
    do tally[rows[lowest(held)]] += vote;
    while (held &= held - 1);
  }
}

// Children are never in a higher class than their parent, so one pass downwards does it all.
OUTLINE void grow_blocks(Forest *f) {
  Step steps[WORD + 1], *step = steps + 1;  // A search that finds nothing looks one step back.
  for (u32 size_class = CLASSES - 1; size_class; size_class--)
    for (Twig *twig = f->first[size_class], *end; twig < f->last[size_class]; twig = end) {
      end = f->last[size_class] - twig > WAVE ? twig + WAVE : f->last[size_class];
      for (Trial *trial = f->trials, *last = draw_trials(f, twig, end); trial < last; trial += 4)
        search_four(f, trial, step, step + f->class_size[size_class]);
      divide_twigs(f, twig, end);
    }
  count_votes(f);
  for (u32 i = 0; i < CLASSES; i++) f->last[i] = f->first[i];
  f->block_count = 0;
}

INLINE bool fits_block(const Forest *f, const Node *node) {
  return node->size <= WORD && node->held_size <= HELD &&
         count_of(f, node->mass) < 1 << LEVEL_SHIFT;
}

INLINE void add_block(Forest *f, const Node *node) {
  file_twig(f, fill_block(f, node, block_at(f, f->block_count)));
  if (++f->block_count == BATCH) grow_blocks(f);
}
