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

/** The model follows a study of which neither the response nor the cluster has been stated. */
export const UNSTATED = { response: null, cluster: null };

export const PASTED = "pasted.txt";

/** @type {{name: string, about: string, settings: Partial<import("../../python.js").Settings>}[]} */
export const EXAMPLES = [
  {
    name: "sleepstudy",
    about: "Reaction times of 18 people over ten days of short sleep.",
    settings: { formula: "Reaction ~ Days + (1 | Subject)", time: "Days", exposure: "Days" },
  },
  {
    name: "ChickWeight",
    about: "Growth of 50 chicks on four diets, over three weeks.",
    settings: {
      formula: "weight ~ Time * factor(Diet) + (1 | Chick)",
      time: "Time",
      exposure: "Diet",
    },
  },
  {
    name: "dietox",
    about: "Weekly weights of 72 pigs, given copper and vitamin E.",
    settings: { formula: "Weight ~ Time + Cu + Evit + (1 | Pig)", time: "Time", exposure: "Cu" },
  },
  {
    name: "BtheB",
    about: "A trial of therapy for depression, with four visits and dropout.",
    settings: {
      formula: "bdi ~ baseline + treatment * visit",
      correlation: "us(visit | subject)",
      time: "visit",
      exposure: "treatment",
      randomised: "subject",
      reference: { treatment: "TAU" },
      effects: ["treatment | visit"],
    },
  },
  {
    name: "Oats",
    about: "Yields of three varieties in a split plot, with the plots forgotten.",
    settings: {
      formula: "yield ~ Variety * factor(nitro) + (1 | Block)",
      time: false,
      exposure: "Variety",
    },
  },
  {
    name: "epil",
    about: "Counts of seizures of 59 people, over four fortnights of a trial.",
    settings: {
      formula: "y ~ lbase + trt + lage + period + (1 | subject)",
      family: "poisson",
      exposure: "trt",
      randomised: "subject",
      time: "period",
    },
  },
  {
    name: "cbpp",
    about: "Which cattle of 15 herds fell ill, as yes and no, in four periods.",
    settings: {
      formula: "cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)",
      family: "binomial",
      exposure: "period",
      time: "period",
    },
  },
];
