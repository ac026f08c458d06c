"""Real analyses from R's packages, each with its short answer, to be read as a referee would.

python -m bench.casebook [NAME ...]

It needs R with the packages named below. Each model is the one in the source, a help page or a
package's script; "usual" marks those whose package gives data alone. What the source concludes
is a model-labelled reading of that model's own tests, and not a quotation.
"""

import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import rfspeccheck as rf

DATA = Path(__file__).parents[1] / ".cache" / "casebook"


@dataclass(frozen=True)
class Case:
    """`prepare` is R code that changes the data frame `d` as the source does."""

    data: str
    subject: str
    source: str
    formula: str
    concludes: str
    options: dict[str, Any] = field(default_factory=dict)
    prepare: str = ""

    def table(self) -> rf.Table:
        package, name = self.data.split("::")
        if not (path := DATA / f"{name}.csv").exists():
            DATA.mkdir(parents=True, exist_ok=True)
            load = f'library({package}); suppressWarnings(data("{name}")); d <- data.frame({name})'
            save = "write.csv(d, commandArgs(TRUE)[1], row.names = FALSE)"
            subprocess.run(["Rscript", "-e", f"{load}\n{self.prepare}\n{save}", path], check=True)
        return rf.read_table(path)

    def analysis(self) -> rf.Analysis:
        table = self.table()
        return rf.check(rf.fit_lmm(self.formula, table, **self.options), table, B=40, trees=100)


YES_NO, COUNT, ML = {"family": "binomial"}, {"family": "poisson"}, {"reml": False}
_BTHEB = """d$subject <- seq_len(nrow(d))
d <- reshape(d, idvar = "subject", varying = 5:8, v.names = "bdi", times = c(2, 3, 5, 8),
             direction = "long")"""
_RESPIRATORY = """d$baseline <- rep(d$status[d$month == "0"], each = 5)
d <- d[d$month != "0", ]"""

# fmt: off
CASES = [
    Case(
        "HSAUR3::BtheB", "trial", "its chapter on longitudinal data",
        "bdi ~ bdi.pre + time + treatment + drug + length + (1 | subject)",
        "Depression falls with time and follows its baseline. Treatment is not significant.",
        ML, _BTHEB,
    ),
    Case(
        "HSAUR3::respiratory", "trial", "its chapter on longitudinal data",
        "status ~ baseline + factor(month) + treatment + gender + age + centre + (1 | subject)",
        "Treatment and the baseline status raise the odds of a good status.",
        YES_NO | {"reference": {"status": "poor", "baseline": "poor"}},
        _RESPIRATORY,
    ),
    Case(
        "HSAUR3::toenail", "trial", "usual",
        "outcome ~ treatment * time + (1 | patientID)",
        "Infection clears with time, and perhaps faster on terbinafine.",
        YES_NO,
    ),
    Case(
        "MASS::epil", "trial", "its help page",
        "y ~ lbase * trt + lage + V4 + (1 | subject)",
        "Seizures follow their baseline, and are fewer on progabide and at the last visit.",
        COUNT,
    ),
    Case(
        "MASS::bacteria", "trial", "its help page",
        "y ~ trt + I(week > 2) + (1 | ID)",
        "Bacteria are rarer after week 2, and on the drug.",
        YES_NO | {"reference": {"trt": "placebo"}},
    ),
    Case(
        "survival::pbcseq", "trial", "usual",
        "log(bili) ~ year * trt + (year | id)",
        "Bilirubin rises, and no more slowly on treatment.",
        prepare="d$year <- d$day / 365.25",
    ),
    Case(
        "mlmRev::Early", "trial", "usual",
        "cog ~ age * trt + (age | id)",
        "Scores fall with age, at about the same rate in both arms.",
    ),
    Case(
        "geepack::ohio", "health", "usual",
        "resp ~ age + smoke + (1 | id)",
        "Wheezing falls with age. A mother's smoking is not significant.",
        YES_NO,
    ),
    Case(
        "mlmRev::Contraception", "health", "its help page",
        "use ~ urban + age + livch + (1 | district)",
        "Use is higher in towns and with children, and falls with age.",
        YES_NO,
    ),
    Case(
        "mlmRev::Mmmec", "health", "its help page",
        "deaths ~ uvb + offset(log(expected)) + (1 | region)",
        "Deaths from melanoma fall as ultraviolet exposure rises.",
        COUNT,
    ),
    Case(
        "nlme::Orthodont", "health", "its script for chapter 4",
        "distance ~ Sex * I(age - 11) + (I(age - 11) | Subject)",
        "Boys' jaws are larger, and grow faster.",
    ),
    Case(
        "lme4::sleepstudy", "psychology", "its help page",
        "Reaction ~ Days + (Days | Subject)",
        "Reactions slow with each day of lost sleep.",
        prepare="d <- d[d$Days >= 2, ]",
    ),
    Case(
        "lme4::VerbAgg", "psychology", "its help page, less the interactions",
        "r2 ~ Anger + Gender + btype + situ + (1 | id) + (1 | item)",
        "Anger, the behaviour and the situation matter. Gender is borderline.",
        YES_NO,
    ),
    Case(
        "nlme::ergoStool", "psychology", "its script for chapter 1",
        "effort ~ Type + (1 | Subject)",
        "The stools differ, and T2 takes the most effort.",
    ),
    Case(
        "nlme::Machines", "psychology", "its script for chapter 1",
        "score ~ Machine + (1 | Worker/Machine)",
        "The machines differ.",
    ),
    Case(
        "ordinal::wine", "psychology", "usual",
        "rating ~ temp + contact + (1 | judge)",
        "Warmth and contact with the skins both make wine more bitter.",
    ),
    Case(
        "lme4::grouseticks", "ecology", "its help page",
        "TICKS ~ factor(YEAR) + HEIGHT + (1 | BROOD) + (1 | INDEX) + (1 | LOCATION)",
        "Ticks are fewer at altitude, and differ between years.",
        COUNT,
    ),
    Case(
        "glmmTMB::Owls", "ecology", "its help page",
        "SiblingNegotiation ~ FoodTreatment * SexParent + offset(log(BroodSize)) + (1 | Nest)",
        "Fed chicks call less, whichever parent comes.",
        {"family": "negative_binomial"},
    ),
    Case(
        "glmmTMB::Salamanders", "ecology", "its help page, less the zeros' part",
        "count ~ spp + mined + (1 | site)",
        "Mined sites have far fewer salamanders.",
        COUNT,
    ),
    Case(
        "lme4::cbpp", "ecology", "its help page",
        "cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)",
        "Disease is rarer in each later period.",
        YES_NO,
    ),
    Case(
        "nlme::BodyWeight", "biology", "its script for chapter 5",
        "weight ~ Time * factor(Diet) + (Time | Rat)",
        "Rats on diets 2 and 3 are heavier, and those on diet 2 gain faster.",
    ),
    Case(
        "nlme::Pixel", "biology", "its script for chapter 1",
        "pixel ~ day + I(day^2) + (day | Dog) + (1 | Dog:Side)",
        "Intensity rises and then falls.",
    ),
    Case(
        "mlmRev::Exam", "education", "its help page",
        "normexam ~ standLRT + sex + schgend + (1 | school)",
        "The intake score and a pupil's sex matter. Single-sex schools are borderline.",
    ),
    Case(
        "mlmRev::egsingle", "education", "its help page",
        "math ~ year * size + female + (1 | childid) + (1 | schoolid)",
        "Scores rise each year, and more slowly in large schools.",
    ),
    Case(
        "mlmRev::Hsb82", "education", "usual",
        "mAch ~ meanses * cses + sector * cses + (cses | school)",
        "Status matters within and between schools, and less in Catholic ones.",
    ),
    Case(
        "mlmRev::ScotsSec", "education", "usual",
        "attain ~ verbal + sex + (1 | primary) + (1 | second)",
        "Attainment follows the verbal score. Sex is borderline.",
    ),
    Case(
        "nlme::Oats", "agronomy", "its script for chapter 1",
        "yield ~ factor(nitro) + Variety + (1 | Block/Variety)",
        "Nitrogen raises the yield. The varieties do not differ.",
    ),
    Case(
        "lme4::cake", "agronomy", "its help page",
        "angle ~ recipe + temp + (1 | recipe:replicate)",
        "Temperature matters, and the recipe does not.",
        ML,
    ),
    Case(
        "pbkrtest::beets", "agronomy", "usual",
        "sugpct ~ block + sow + harvest + (1 | block:harvest)",
        "The sowing date matters. The harvest date is borderline.",
    ),
    Case(
        "geepack::dietox", "agronomy", "usual",
        "Weight ~ Time * Cu + (Time | Pig)",
        "Pigs grow, at much the same rate on each dose of copper.",
    ),
    Case(
        "plm::Produc", "economics", "usual",
        "log(gsp) ~ log(pcap) + log(pc) + log(emp) + unemp + (1 | state)",
        "Private capital and labour raise output. Public capital does not.",
    ),
    Case(
        "plm::Grunfeld", "economics", "usual",
        "inv ~ value + capital + (1 | firm)",
        "Investment rises with a firm's value and with its capital.",
    ),
    Case(
        "MASS::petrol", "engineering", "its help page",
        "Y ~ SG + VP + V10 + EP + (1 | No)",
        "The yield follows the end point and V10.",
    ),
]
# fmt: on


def lines(case: Case) -> Iterator[str]:
    analysis = case.analysis()
    yield f"== {case.data} ({case.subject}; {case.source}): {case.formula}"
    yield textwrap.fill(f"The source: {case.concludes}", 100)
    yield analysis.summary


if __name__ == "__main__":
    for case in CASES:
        if not sys.argv[1:] or case.data.partition("::")[2] in sys.argv[1:]:
            print(*lines(case), sep="\n", end="\n\n", flush=True)
