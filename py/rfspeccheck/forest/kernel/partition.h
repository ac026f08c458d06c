// Divides a large node's rows between its children, in place and keeping their order.
//
// Four rows at a time are packed to each side by a table of shuffles, with no branch. The last
// four may run into the next node. Those rows land behind the real ones, and are put back.
#pragma once
#include "simd.h"

typedef struct {
  u32 *left, *right;
} Sides;

// Sends the lanes that `goes_right` names to the right, and the others to the left.
INLINE void pack(const Forest *f, Sides *to, i32x4 rows, u32 goes_right) {
  const i8x16 *shuffles = (i8x16 *)f->packing[goes_right];
  const u32 moved = __builtin_popcount(goes_right);
  *(i8x16 *)to->left = pick_bytes((i8x16)rows, shuffles[0]);
  *(i8x16 *)to->right = pick_bytes((i8x16)rows, shuffles[1]);
  to->left += 4 - moved, to->right += moved;
}

// Rows whose level is at most `last` go left. Returns how many they are.
OUTLINE u32 partition(const Forest *f, u32 *rows, u32 size, const i32 *level, i32 last) {
  u32 *end = rows + size, *at = rows, *spare = f->spare, goes_right = 0;
  const i32x4 neighbours = *(i32x4 *)end;
  Sides to = {rows, spare};
  for (; at < end; at += 4) {
    goes_right = bits_of_4((i32x4){level[at[0]], level[at[1]], level[at[2]], level[at[3]]} > last);
    pack(f, &to, *(i32x4 *)at, goes_right);
  }
  u32 strays = __builtin_popcount(goes_right >> (4 - (at - end)));
  u32 *middle = end - (to.right - spare - strays);
  for (at = middle; at < end; at += 4, spare += 4) *(i32x4 *)at = *(i32x4 *)spare;
  *(i32x4 *)end = neighbours;
  return middle - rows;
}

// The number of rows with x up to `cut`, in a list that is in order of x.
INLINE u32 count_up_to(const u32 *rows, u32 size, const double *x, double cut) {
  if (!size) return 0;
  u32 last = 0;
  for (; size > 1; size -= size / 2) last += x[rows[last + size / 2]] <= cut ? size / 2 : 0;
  return last + (x[rows[last]] <= cut);
}
