// Regression forests with ranger's rules. wire.py lays out the problem, the task and the answer.
#include <stddef.h>
#include <stdint.h>
#define EXPORT __attribute__((visibility("default")))
typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t i64;
enum { TALLY_BITS = 9, SHUFFLED = 1, IMPORTANCE = 2 };
typedef struct { u32 rows, variables, mtry, min_split, clusters, responses; } Problem;
typedef struct { u64 key; u32 first_forest, forests, first_tree, trees, mode, unused; } Task;
typedef struct { u32 begin, end, variable, left; double cut; } Node;
typedef struct {
  Problem is;
  const double *x;
  const i64 *ys;
  const u32 *order, *starts;
  u32 *lists, *spare, *weight, *deck, *held, *donor;
  i64 *y;
  Node *nodes;
} Forest;

static u64 mix(u64 z) {
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
  z = (z ^ z >> 27) * 0x94d049bb133111ebu;
  return z ^ z >> 31;
}
static u64 derive(u64 key, u64 index) { return mix(key + (index + 1) * 0x9e3779b97f4a7c15u); }
static u32 below(u64 *state, u32 limit) {
  return (u32)((mix(*state += 0x9e3779b97f4a7c15u) >> 32) * limit >> 32);
}
static size_t lay_out(const Problem *is, Forest *f, uintptr_t at) {
  size_t n = is->rows, p = is->variables;
  at += sizeof(Forest);
  at = (at + 7) & ~(uintptr_t)7;
  f->y = (i64 *)at, at += 8 * n;
  f->nodes = (Node *)at, at += sizeof(Node) * 2 * n;
  f->lists = (u32 *)at, at += 4 * n * p;
  f->spare = (u32 *)at, at += 4 * n;
  f->weight = (u32 *)at, at += 4 * n;
  f->held = (u32 *)at, at += 4 * n;
  f->donor = (u32 *)at, at += 4 * n;
  f->deck = (u32 *)at, at += 4 * p;
  return at + 8;
}
EXPORT size_t rf_workspace_size(const Problem *is) { Forest f; return lay_out(is, &f, 0); }
EXPORT void rf_prepare(const Problem *is, Forest *f) {
  lay_out(is, f, (uintptr_t)f);
  f->is = *is;
  f->x = (const double *)(is + 1);
  f->ys = (const i64 *)(f->x + (size_t)is->rows * is->variables);
  f->order = (const u32 *)(f->ys + (size_t)is->rows * is->responses);
  f->starts = f->order + (size_t)is->rows * is->variables;
}
EXPORT size_t rf_answer_size(const Forest *f, const Task *task) {
  return 8 * (size_t)task->forests * (f->is.rows + (task->mode == IMPORTANCE ? f->is.variables : 0));
}
static void grow(Forest *f, u64 *random) {
  u32 n = f->is.rows, p = f->is.variables, in_bag = 0, count = 1;
  for (u32 i = 0; i < n; i++) f->weight[i] = 0;
  for (u32 i = 0; i < n; i++) f->weight[below(random, n)]++;
  for (u32 v = 0; v < p; v++) {
    f->deck[v] = v;
    in_bag = 0;
    for (u32 i = 0; i < n; i++) {
      u32 row = f->lists[v * n + in_bag] = f->order[v * n + i];
      in_bag += f->weight[row] > 0;
    }
  }
  f->nodes[0] = (Node){0, in_bag, 0, 0, 0};
  for (Node *node = f->nodes; node < f->nodes + count; node++) {
    i64 sum = 0, draws = 0;
    for (u32 i = node->begin; i < node->end; i++)
      sum += f->weight[f->lists[i]] * f->y[f->lists[i]], draws += f->weight[f->lists[i]];
    double mean = node->cut = (double)sum / draws, best = -1;
    if (draws < f->is.min_split) continue;
    u32 middle = 0;
    for (u32 k = 0; k < f->is.mtry; k++) {
      u32 pick = k + below(random, p - k), v = f->deck[pick];
      f->deck[pick] = f->deck[k], f->deck[k] = v;
      const u32 *list = f->lists + v * n;
      const double *x = f->x + v * n;
      i64 s = 0, w = 0;
      for (u32 i = node->begin; i + 1 < node->end; i++) {
        s += f->weight[list[i]] * f->y[list[i]], w += f->weight[list[i]];
        double d = s - w * mean, gain = d * d / (w * (draws - w));
        if (x[list[i]] < x[list[i + 1]] && gain > best) best = gain, middle = i + 1, node->variable = v;
      }
    }
    if (!middle) continue;
    const double *x = f->x + node->variable * n;
    double low = x[f->lists[node->variable * n + middle - 1]], high = x[f->lists[node->variable * n + middle]];
    double cut = low / 2 + high / 2;
    node->cut = cut = cut < high && cut >= low ? cut : low;
    for (u32 v = 0; v < p; v++) {
      u32 *list = f->lists + v * n, left = node->begin, right = 0;
      if (v == node->variable) continue;
      for (u32 i = node->begin; i < node->end; i++) {
        u32 row = list[left] = f->spare[right] = list[i], goes = x[row] <= cut;
        left += goes, right += !goes;
      }
      for (u32 i = 0; i < right; i++) list[left + i] = f->spare[i];
    }
    node->left = count;
    f->nodes[count++] = (Node){node->begin, middle, 0, 0, 0};
    f->nodes[count++] = (Node){middle, node->end, 0, 0, 0};
  }
}
static i64 error(const Forest *f, u32 row, u32 swapped, u32 donor) {
  const Node *node = f->nodes;
  while (node->left)
    node = f->nodes + node->left +
           (f->x[node->variable * f->is.rows + (node->variable == swapped ? donor : row)] > node->cut);
  return (i64)node->cut - f->y[row];
}
EXPORT void rf_run(Forest *f, const Task *task, i64 *answer) {
  u32 n = f->is.rows, p = f->is.variables;
  __builtin_memset(answer, 0, rf_answer_size(f, task));
  for (u32 k = 0; k < task->forests; k++, answer += n) {
    u64 key = derive(task->key, task->mode == SHUFFLED ? task->first_forest + k : 0), random = mix(key);
    __builtin_memcpy(f->y, f->ys + (task->mode == SHUFFLED ? 0 : (task->first_forest + k) * n), 8 * n);
    for (u32 c = 0; task->mode == SHUFFLED && c < f->is.clusters; c++)
      for (u32 i = f->starts[c], end = f->starts[c + 1]; i < end; i++) {
        u32 j = i + below(&random, end - i);
        i64 kept = f->y[i];
        f->y[i] = f->y[j], f->y[j] = kept;
      }
    for (u32 t = 0; t < task->trees; t++) {
      random = derive(key, task->first_tree + t);
      grow(f, &random);
      u32 held = 0;
      double base = 0;
      for (u32 i = 0; i < n; i++) {
        if (f->weight[i]) continue;
        i64 e = error(f, i, p, i);
        answer[i] += e * (1 << TALLY_BITS) + 1, base += (double)e * e;
        f->held[held] = f->donor[held] = i, held++;
      }
      for (u32 v = 0; task->mode == IMPORTANCE && held && v < p; v++) {
        double total = 0;
        for (u32 i = 0; i < held; i++) {
          u32 j = i + below(&random, held - i), donor = f->donor[j];
          f->donor[j] = f->donor[i], f->donor[i] = donor;
          double e = error(f, f->held[i], v, donor);
          total += e * e;
        }
        ((double *)(answer + n))[v] += (total - base) / held;
      }
    }
  }
}
