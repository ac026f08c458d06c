// Random numbers from SplitMix64 (Steele, Lea and Flood), keyed so that any forest, tree or node
// can be drawn without drawing those before it.
#pragma once
#include "forest.h"

#define GOLDEN 0x9e3779b97f4a7c15u

INLINE u64 mix(u64 z) {
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
  z = (z ^ z >> 27) * 0x94d049bb133111ebu;
  return z ^ z >> 31;
}

INLINE u64 derive(u64 key, u64 index) { return mix(key + (index + 1) * GOLDEN); }
INLINE u64 next(u64 *state) { return mix(*state += GOLDEN); }

// Maps 32 random bits onto 0 .. limit - 1 without a division.
INLINE u32 below(u32 bits, u32 limit) { return (u32)((u64)bits * limit >> 32); }

// The k-th variable drawn without replacement at a node. `lots` keeps the earlier draws: each is a
// place among the variables then left, so stepping over them gives the variable itself.
INLINE u32 draw_variable(u64 *state, u32 *lots, u32 k, u32 variables) {
  u32 variable = lots[k] = below((u32)(*state >> 32), variables - k);
  *state *= 0xd1342543de82ef95u;
  while (k--) variable += variable >= lots[k];
  return variable;
}

// Half of `mix` is enough between generations. Siblings take different multipliers, since keys
// a constant apart would draw related variables.
INLINE u64 child_key(u64 key, bool right) {
  return (key ^ key >> 29) * (right ? 0x94d049bb133111ebu : 0xbf58476d1ce4e5b9u);
}
