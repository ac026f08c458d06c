// Copies a small node into a block, with its rows in the order of every variable.
#pragma once
#include "simd.h"

INLINE Block *block_at(const Forest *f, u32 index) {
  return (Block *)(f->blocks + index * f->block_bytes);
}

// The variable's list already has the order. Its levels are renumbered to fit the block.
OUTLINE void copy_sorted(Column *column, const u32 *rows, u32 size, const Mass *mass, u8 *levels) {
  const i32 *level = column->variable->level;
  const double *x = column->variable->x;
  i32 last = level[rows[0]];
  for (u32 i = 0, k = 0; i < size; i++) {
    u32 row = rows[i];
    k += level[row] != last, last = level[row];
    column->value[k] = x[row];
    column->entry[i] = mass[row] | k << LEVEL_SHIFT;
    levels[i] = k;
  }
}

// The leader, if it has no ties: each row's level is its place, as it was set once for all.
OUTLINE void copy_distinct(Column *column, const u32 *rows, u32 size, const Mass *mass) {
  const double *x = column->variable->x;
  i64x2 levels = {0, 1 << LEVEL_SHIFT};
  for (u32 i = 0; i < size; i += 2, levels += 2 << LEVEL_SHIFT) {
    *(f64x2 *)(column->value + i) = (f64x2){x[rows[i]], x[rows[i + 1]]};
    *(i64x2 *)(column->entry + i) = (i64x2){mass[rows[i]], mass[rows[i + 1]]} | levels;
  }
}

// Running totals of WORD small counts. Multiplying by 0x0101… adds each byte to all above it.
INLINE void accumulate(u8 *counts) {
  u64 total = 0;
#pragma unroll
  for (u32 i = 0; i < WORD; i += 8) {
    u64 eight;
    __builtin_memcpy(&eight, counts + i, 8);
    eight = (eight + total) * 0x0101010101010101;
    __builtin_memcpy(counts + i, &eight, 8);
    total = eight >> 56;
  }
}

// A counting sort. Each row notes its turn within its level, so placing it needs no counter.
OUTLINE void sort_binned(Column *column, const u32 *rows, u32 size, const Mass *by_row) {
  const i32 *level = column->variable->level;
  u8 ends[WORD] = {0}, turn[WORD];
  for (u32 i = 0; i < size; i++) turn[i] = ++ends[column->level[i] = level[rows[i]]];
  accumulate(ends);
  for (u32 i = 0; i < size; i++) {
    u32 k = column->level[i], place = ends[k] - turn[i];
    column->entry[place] = by_row[rows[i]] | k << LEVEL_SHIFT;
    column->byte[place] = i;
  }
}

// Turns the row at each place, left in `byte`, into the byte and the bit that a mask has it in.
INLINE void locate_rows(Column *column) {
  const i8x16 powers = {1, 2, 4, 8, 16, 32, 64, -128};
#pragma unroll
  for (u32 i = 0; i < WORD; i += 16) {
    i8x16 rows = *(i8x16 *)(column->byte + i);
    *(i8x16 *)(column->bit + i) = pick_bytes(powers, rows & 7);
    *(i8x16 *)(column->byte + i) = (i8x16)((i16x8)rows >> 3) & 7;
  }
}

OUTLINE void copy_marks(Column *column, const u32 *held, u32 size) {
  const i16 *mark = column->variable->mark;
  i16 *to = column->mark;
  for (const u32 *end = held + size; held < end; held += 8, to += 8)
    *(i16x8 *)to = (i16x8){mark[held[0]], mark[held[1]], mark[held[2]], mark[held[3]],
                           mark[held[4]], mark[held[5]], mark[held[6]], mark[held[7]]};
}

// A block numbers its rows in the leader's order, so the leader's places never change.
INLINE Twig fill_block(Forest *f, const Node *node, Block *block) {
  const u32 *rows = f->lists + node->begin, *held = f->held + node->held_begin, size = node->size;
  u8 *number = f->draws;  // Free once the tree has its masses.
  if (f->list_count > 1)
    for (u32 i = 0; i < size; i++) number[rows[i]] = i;
  for (Column *column = block->columns; column < block->columns + f->is.variables; column++) {
    const Variable *variable = column->variable;
    copy_marks(column, held, node->held_size);
    if (variable == f->leader) {
      if (variable->levels == f->is.rows)
        copy_distinct(column, rows, size, f->mass);
      else
        copy_sorted(column, rows, size, f->mass, column->level);
      continue;
    }
    if (variable->sorted) {
      const u32 *sorted = variable->sorted + node->begin;
      u8 levels[WORD];
      copy_sorted(column, sorted, size, f->mass, levels);
      for (u32 i = 0; i < size; i++) column->level[column->byte[i] = number[sorted[i]]] = levels[i];
    } else {
      sort_binned(column, rows, size, f->mass);
    }
    locate_rows(column);
  }
  block->places = UINT64_MAX >> (WORD - size);
#pragma unroll
  for (u32 i = 0; i < HELD; i += 4) *(i32x4 *)(block->held + i) = *(i32x4 *)(held + i);
  return (Twig){node->mass, node->key, block->places, UINT64_MAX >> (WORD - node->held_size),
                block};
}
