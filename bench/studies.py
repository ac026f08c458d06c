"""How well the study is guessed from a response and an exposure alone, on the casebook's data.

python -m bench.studies [-v] [NAME ...]

Each data set is tried with its own names, and with v1, v2 and so on. A guess is right if it finds
every grouping that the source's model has, adds none that the data's description rules out, and
has the right time. It is a question if each part that is not right is asked about. The expected
studies are model-labelled, from each package's description of its data.
"""

import sys
from collections import Counter
from dataclasses import dataclass

import rfspeccheck as rf
from bench.casebook import CASES, Case
from rfspeccheck.study.facts import Study


@dataclass(frozen=True)
class Expected:
    """`units` must group the rows, and `also` may. Any of `times` is right, where "" is none."""

    response: str
    exposure: str
    units: str
    times: str = ""
    also: str = ""


EXPECTED = {
    "BtheB": Expected("bdi", "treatment", "subject", "time"),
    "respiratory": Expected("status", "treatment", "subject", "month", "centre"),
    "toenail": Expected("outcome", "treatment", "patientID", "time|visit"),
    "epil": Expected("y", "trt", "subject", "period"),
    "bacteria": Expected("y", "trt", "ID", "week"),
    "pbcseq": Expected("bili", "trt", "id", "day|year"),
    "Early": Expected("cog", "trt", "id", "age"),
    "ohio": Expected("resp", "smoke", "id", "age"),
    "Contraception": Expected("use", "urban", "district"),
    "Mmmec": Expected("deaths", "uvb", "region", also="nation"),
    "Orthodont": Expected("distance", "Sex", "Subject", "age"),
    "sleepstudy": Expected("Reaction", "Days", "Subject", "Days"),
    "VerbAgg": Expected("r2", "Anger", "id item"),
    "ergoStool": Expected("effort", "Type", "Subject"),
    "Machines": Expected("score", "Machine", "Worker"),
    "wine": Expected("rating", "temp", "judge", also="bottle"),
    "grouseticks": Expected("TICKS", "HEIGHT", "BROOD LOCATION", "|YEAR"),
    "Owls": Expected("SiblingNegotiation", "FoodTreatment", "Nest", "|ArrivalTime"),
    "Salamanders": Expected("count", "mined", "site", "|sample", "spp"),
    "cbpp": Expected("incidence", "period", "herd", "period"),
    "BodyWeight": Expected("weight", "Diet", "Rat", "Time"),
    "Pixel": Expected("pixel", "day", "Dog", "day", "Side"),
    "Exam": Expected("normexam", "standLRT", "school"),
    "egsingle": Expected("math", "size", "childid schoolid", "year|grade"),
    "Hsb82": Expected("mAch", "sector", "school"),
    "ScotsSec": Expected("attain", "verbal", "primary second"),
    "Oats": Expected("yield", "nitro", "Block"),
    "cake": Expected("angle", "temp", "replicate", also="recipe"),
    "beets": Expected("sugpct", "sow", "block"),
    "dietox": Expected("Weight", "Cu", "Pig", "Time", "Litter"),
    "Produc": Expected("gsp", "pcap", "state", "year", "region"),
    "Grunfeld": Expected("inv", "value", "firm", "year"),
    "petrol": Expected("Y", "EP", "No"),
    "ChickWeight": Expected("weight", "Diet", "Chick", "Time"),
    "opt": Expected("pd5", "Group", "Clinic"),
    "dative": Expected("RealizationOfRecipient", "AnimacyOfRec", "Verb"),
    "wagepan": Expected("lwage", "union", "nr", "year"),
    "mlda": Expected("mrate", "legal", "state", "year"),
    "fatalities": Expected("frate", "beertax", "state", "year"),
    "stroup_nin": Expected("yield", "gen", "rep", also="row col"),
    "Cigar": Expected("sales", "price", "state", "year"),
    "Gasoline": Expected("lgaspcar", "lrpmg", "country", "year"),
    "Crime": Expected("crmrte", "prbarr", "county", "year", "region"),
    "star": Expected("math", "cltype", "tch sch"),
    "bdf": Expected("langPOST", "IQ.verb", "schoolNR", also="classNR"),
    "RatPupWeight": Expected("weight", "Treatment", "Litter"),
    "Milk": Expected("protein", "Diet", "Cow", "Time"),
    "CO2": Expected("uptake", "Treatment", "Plant", "|conc"),
    "Sitka": Expected("size", "treat", "tree", "Time"),
    "Alfalfa": Expected("Yield", "Date", "Block", also="Variety"),
}


def verdict(study: Study, expected: Expected, real: dict[str, str]) -> str:
    """`real` gives each column's own name."""
    found = {real[name] for name in (*study.cluster, *study.groups)}
    needed, asked = set(expected.units.split()), {doubt.part for doubt in study.doubts}
    wrong = []
    if not needed <= found <= needed | set(expected.also.split()):
        wrong.append({"groups", "cluster"} if real[study.cluster[0]] in needed else {"cluster"})
    if real.get(study.time or "", "") not in expected.times.split("|"):
        wrong.append({"time"})
    if not wrong:
        return "right"
    return "question" if all(parts & asked for parts in wrong) else "wrong"


def tried(case: Case, expected: Expected, nameless: bool) -> tuple[str, int, str]:
    """The verdict, the number of questions, and what was suggested."""
    table = case.table()
    names = {name: f"v{k}" if nameless else name for k, name in enumerate(table, start=1)}
    data = {names[name]: table[name] for name in table}
    try:
        found = rf.suggest(data, names[expected.response], exposure=names[expected.exposure])
    except rf.InputError as error:
        return "refused", 0, str(error)
    asked = [doubt.question for doubt in found.study.doubts]
    said = "\n    ".join([f"{found} [{found.family}]", found.why, *asked])
    try:
        rf.fit_lmm(found, data, **found.options)
    except rf.InputError as error:
        return "unfitted", len(asked), f"{said}\n    {error}"
    return verdict(found.study, expected, {v: k for k, v in names.items()}), len(asked), said


if __name__ == "__main__":
    chosen = [name for name in sys.argv[1:] if name != "-v"]
    cases = {case.data.partition("::")[2]: case for case in CASES}
    if unlabelled := [name for name in cases if name not in EXPECTED]:
        print(f"No study is expected of {', '.join(unlabelled)}.")
    for nameless in (False, True):
        counts, questions = Counter[str](), list[int]()
        for name in (name for name in chosen or EXPECTED if name in cases):
            outcome, asked, said = tried(cases[name], EXPECTED[name], nameless)
            counts[outcome] += 1
            questions.append(asked)
            if "-v" in sys.argv or outcome != "right":
                print(f"{name} ({outcome}): {said}", flush=True)
        tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())
        names = "v1, v2 and so on" if nameless else "their own names"
        print(f"== With {names}: {tally}. {sum(questions)} questions were asked in all,")
        print(f"   and none in {questions.count(0)} of the {len(questions)} data sets.\n")
