// Where a new analysis starts.

/** @type {import("../../python.js").Picks} */
export const EMPTY_PICKS = {
  response: "",
  intercept: true,
  fixed: [],
  offsets: [],
  groups: [],
  correlation: null,
  variance: null,
};

export const PASTED = "pasted.txt";

/** @type {{name: string, about: string, settings: Partial<import("../../python.js").Settings>}[]} */
export const EXAMPLES = [
  {
    name: "sleepstudy",
    about: "Reaction times of 18 people over ten days of short sleep.",
    settings: { formula: "Reaction ~ Days + (1 | Subject)", time: "Days" },
  },
  {
    name: "ChickWeight",
    about: "Growth of 50 chicks on four diets, over three weeks.",
    settings: { formula: "weight ~ Time * factor(Diet) + (1 | Chick)", time: "Time" },
  },
  {
    name: "dietox",
    about: "Weekly weights of 72 pigs, given copper and vitamin E.",
    settings: { formula: "Weight ~ Time + Cu + Evit + (1 | Pig)", time: "Time" },
  },
  {
    name: "BtheB",
    about: "A trial of therapy for depression, with four visits and dropout.",
    settings: {
      formula: "bdi ~ baseline + treatment * visit",
      correlation: "us(visit | subject)",
      reference: { treatment: "TAU" },
      effects: ["treatment | visit"],
    },
  },
  {
    name: "Oats",
    about: "Yields of three varieties in a split plot, with the plots forgotten.",
    settings: { formula: "yield ~ Variety * factor(nitro) + (1 | Block)" },
  },
  {
    name: "epil",
    about: "Counts of seizures of 59 people, over four fortnights of a trial.",
    settings: {
      formula: "y ~ lbase + trt + lage + period + (1 | subject)",
      family: "poisson",
      time: "period",
    },
  },
  {
    name: "cbpp",
    about: "Which cattle of 15 herds fell ill, as yes and no, in four periods.",
    settings: {
      formula: "cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)",
      family: "binomial",
      time: "period",
    },
  },
];
