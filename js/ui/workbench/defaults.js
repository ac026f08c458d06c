// Where a new analysis starts.

/** @type {import("./types.js").Settings} */
export const DEFAULT_SETTINGS = {
  formula: "",
  correlation: null,
  variance: null,
  reml: true,
  complete: [],
  cluster: null,
  time: null,
  predictors: null,
  B: 500,
  trees: 500,
  seed: 1,
  threshold: 0.05,
  screen: true,
  residual: null,
  errors: null,
};

/** @type {import("./types.js").Picks} */
export const EMPTY_PICKS = {
  response: "",
  intercept: true,
  fixed: [],
  groups: [],
  correlation: null,
  variance: null,
};

export const PASTED = "pasted.txt";

export const EXAMPLES = [
  {
    name: "sleepstudy",
    about: "Reaction times of 18 people over ten days of short sleep.",
    settings: { formula: "Reaction ~ Days + (1 | Subject)", time: "Days" },
  },
  {
    name: "ChickWeight",
    about: "Growth of 50 chicks on four diets, over three weeks.",
    settings: { formula: "log(weight) ~ Time * factor(Diet) + (Time | Chick)", time: "Time" },
  },
  {
    name: "dietox",
    about: "Weekly weights of 72 pigs, given copper and vitamin E.",
    settings: { formula: "Weight ~ Time + Cu + Evit + (1 | Pig)", time: "Time" },
  },
];
