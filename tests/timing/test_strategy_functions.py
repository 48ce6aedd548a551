"""A strategy as a Python function."""

import importlib
import json
import pickle
import random
import sys
from functools import partial

import numpy as np
import pytest
from helpers import assert_same, columns, refusal, written

import dicenight
from dicenight.basics.digest import Digest
from dicenight.storage.rows import identity
from dicenight.timing import strategy_function

PATH = "players.Ann.strategy"
SHORT_RULES = {"bunco": {"sets": 1}, "thunderstorm": {}, "pig": {"timer": 200}}
AS_TABLE = {
    "when": [
        {"table": "side", "lead": {"at_least": 1}, "factor": 0.5},
        {"total": {"at_least": 3}, "elapsed": {"at_least": 20}, "factor": 2},
        {"round": {"at_least": 3}, "factor": 1.5},
    ]
}
PLUGIN = """
SLOW = {}
def _pace(lead):
    return SLOW if lead > 0 else 1
STRATEGIES = {{"Sit Tight": lambda moment: _pace(moment.lead)}}
"""


def late(moment):
    return 2 if moment.total >= 3 and moment.elapsed >= 20 else 1


def as_function(moment):
    stalls = moment.table == "side" and moment.lead >= 1
    return (0.5 if stalls else 1) * late(moment) * (1.5 if moment.round >= 3 else 1)


def beyond_numba(moment):
    return json.loads(str(as_function(moment)))


def night(strategy, game="pig", **keys):
    players = [{"name": "Ann", "strategy": strategy}, {"name": "Guest", "count": 7}]
    players = players if game == "bunco" else [players[0], "Bob"]
    return {"game": game, "players": players, "rules": SHORT_RULES[game], **keys}


def run(scenario, job=dicenight.run, **options):
    return job(scenario, **{"replications": 20, "workers": 1, "report": False} | options)


def duration(results):
    return results.summary["overall"]["duration"]["mean"]


@pytest.mark.parametrize("game", SHORT_RULES)
def test_a_function_plays_as_the_table_that_says_the_same(game):
    expected = columns(night(AS_TABLE, game), 50)
    assert_same(columns(night(as_function, game), 50), expected)
    first = {name: column[:3] for name, column in expected.items()}
    assert_same(columns(night(as_function, game), 3, "simpy"), first)


def test_it_is_not_cut_off_where_a_table_would_end():
    scenario = night(lambda moment: 1 + moment.total / 1000 + moment.elapsed / 7777)
    scenario |= {"rules": {"goal": 900}, "timing": {"grab": 1, "roll": 1, "score": 1}}
    points = 0
    for event in dicenight.replay(scenario).events:
        if event["event"] == "roll" and event["player"] == "Ann":
            factor = 1 + points / 1000 + event["start"] / 7777
            assert event["time"] - event["start"] == pytest.approx(3 / factor, rel=1e-4)
        elif event["event"] == "scored" and event["player"] == "Ann":
            points = int(event["standing"].split()[0])
    assert points > 400
    assert_same(columns(scenario, 2), columns(scenario, 2, "simpy"))


def test_simpy_plays_what_numba_cannot_compile_and_the_run_says_so():
    slow, fast = (run(night(function)).summary for function in (beyond_numba, as_function))
    assert (slow["engine"], fast["engine"]) == ("simpy", "fast")
    assert slow["players"] == fast["players"]
    assert "numba cannot compile the strategy 'beyond_numba'" in json.dumps(slow)
    with pytest.raises(dicenight.InputError, match=r"cannot compile .* use auto or simpy"):
        run(night(beyond_numba), engine="fast")


def test_simpy_plays_what_would_overflow_when_compiled():
    base = dicenight.load(night(lambda moment: 2 if 3**moment.total > 10**6 else 1)).base
    assert "other factors when it is compiled" in base.game.why_no_kernel(base.setup)


def test_functions_may_be_swept_and_compared_by_their_names():
    def steady_at(factor):
        return lambda moment: factor

    swept = run(night("steady", sweep={PATH: [late, "rush", steady_at(2)]}), dicenight.sweep)
    names = [point["values"][PATH] for point in swept.summary["points"]]
    assert names == ["late", "rush", "function"]
    assert swept.summary["points"][1]["players"] == swept.summary["points"][2]["players"]
    variants = {"plain": {}, "late": {PATH: late}}
    compared = run(night("steady", compare={"variants": variants}), dicenight.compare)
    assert compared.summary["variants"]["late"]["players"] == swept.summary["points"][0]["players"]
    assert identity(dicenight.load(night("steady"), set={PATH: late}).base) == identity(
        dicenight.load(night("late", strategies={"late": late})).base
    )


def test_a_plugin_names_one_and_an_edit_gives_new_rows():
    found = []
    for slow in (0.5, 0.2, 0.5):
        plugins = [written(PLUGIN.format(slow), "mine.py")]
        scenario = night("sit tight") | {"rules": {}}
        found.append(duration(run(scenario, plugins=plugins, engine="simpy")))
    assert found[0] == found[2] < found[1]


def test_a_misspelt_name_is_matched_with_a_plugins():
    plugins = [written(PLUGIN.format(1), "mine.py")]
    assert "did you mean 'sit_tight'" in refusal(night("sit tihgt"), plugins=plugins)


def test_a_loaded_scenario_follows_a_change_to_a_global(caplog):
    cell = {"__name__": "notebook"}
    exec("FACTOR = 1\ndef mine(moment): return FACTOR", cell)
    scenario = dicenight.load(
        night(cell["mine"]) | {"rules": {}}, set={"players.Bob.strategy": cell["mine"]}
    )
    before = duration(run(scenario))
    cell["FACTOR"] = 2
    assert duration(run(scenario)) == pytest.approx(before / 2)
    assert "'mine' has changed" in caplog.text


@pytest.mark.parametrize(
    "source",
    [
        "def f(m): return {}",
        "def f(m, k={}): return k",
        "def f(m, *, k={}): return k",
        "f = (lambda k: lambda m: k)({})",
        "K = {}\ndef f(m): return [K for _ in 'a'][0]",
        "def g(): return {}\ndef f(m): return g()",
        "import functools\n@functools.cache\ndef g(): return {}\ndef f(m): return g()",
        "import functools\nf = functools.partial(lambda k, m: k, {})",
        "import numpy\nT = numpy.ones(5000)\nT[2500] = {}\ndef f(m): return T[m.total]",
        "T = dict(a=[set([{}])])\ndef f(m): return T",
        "class C:\n  _k = {}\n  def __call__(self, m): return self._k\nf = C()",
        "class C:\n  def go(self, m): return self.k\nc = C()\nc.k = {}\nf = c.go",
        "class C:\n  @staticmethod\n  def k(): return {}\ndef f(m): return C.k()",
        "class C:\n  @property\n  def k(self): return {}\ndef f(m): return C().k",
        "import types\nS = types.SimpleNamespace(k={})\ndef f(m): return S.k",
        "import types\nS = types.ModuleType('s')\nS.k = {}\ndef f(m): return S.k",
        "def f(m): return f.k\nf.k = {}",
        "from fractions import Fraction\nK = Fraction({})\ndef f(m): return K",
    ],
)
def test_the_digest_follows_all_that_a_function_uses_and_nothing_else(source):
    def digest(value, extra=""):
        cell = {"__name__": "notebook"}
        exec(extra + source.format(value), cell)
        return Digest(cell["f"]).text

    assert digest(2) == digest(2, "UNUSED = 7\n\n") != digest(3)


def test_a_worker_gets_the_helpers_as_they_are_in_memory(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    written("FACTOR = 1\ndef factor(): return FACTOR", "my_helpers.py")
    written("import my_helpers\ndef mine(moment): return my_helpers.factor()", "my_strategies.py")
    mine = importlib.import_module("my_strategies").mine
    before = Digest(mine).text
    sys.modules["my_helpers"].FACTOR = 4
    assert Digest(mine).text != before
    scenario = night(mine) | {"rules": {}}
    alone, shared = (run(scenario, workers=count, out=str(count)) for count in (1, 2))
    assert alone.summary["engine"] == "simpy"
    assert (
        duration(alone) == duration(shared) == duration(run(night({"always": 4}) | {"rules": {}}))
    )


def test_a_digest_follows_a_named_tuple_but_no_global_that_is_named_like_an_attribute():
    source = "import typing\nclass Paces(typing.NamedTuple):\n    slow: float\nPACES = Paces({})\n"
    source += "table = {}\ndef mine(moment): return PACES.slow if moment.table == 'side' else 1"

    def digest(slow, table):
        cell = {"__name__": "notebook"}
        exec(source.format(slow, table), cell)
        return Digest(cell["mine"]).text

    assert digest(0.5, 1) == digest(0.5, 2) != digest(0.4, 1)


def test_it_reaches_another_process_with_no_address(monkeypatch):
    base = dicenight.load(night(as_function)).base
    expected = base.game.kernel(base.setup, 1, 0, 5)
    assert not base.setup.paces._records["function"].any()
    sent = pickle.dumps(base.setup)
    monkeypatch.setattr(strategy_function, "_known", {})
    assert_same(base.game.kernel(pickle.loads(sent), 1, 0, 5), expected)


def test_results_are_stored_reported_and_replayed(monkeypatch):
    results = run(night(late), report=True)
    lengths = results.table("overall")["turns"].to_numpy()
    assert dicenight.replay(results, 3).overall["turns"] == lengths[3]
    monkeypatch.setattr(strategy_function, "_known", {})
    opened = dicenight.open_results(results.folder)
    assert opened.summary == results.summary
    assert "late" in opened.report().read_text()
    with pytest.raises(dicenight.InputError, match="'late' is not stored with a scenario"):
        dicenight.replay(opened, 3)
    plugin = written(f"from {__name__} import late\nSTRATEGIES = dict(late=late)", "mine.py")
    assert dicenight.replay(opened, 3, plugins=[plugin]).overall["turns"] == lengths[3]


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        (lambda moment: None, "returned None, not a number from 0.001 to 1,000"),
        (lambda moment: True, "returned True"),
        (lambda moment: "fast", "returned 'fast'"),
        (lambda moment: np.nan, "returned nan"),
        (lambda moment: moment.led, "failed with AttributeError: .*'led'.*test_strategy_functions"),
        (lambda lead, total: 1, "failed with TypeError: .*'total'"),
        (lambda moment: 1 + random.random(), "same factor whenever the moment is the same"),
        (partial(max, 1), "failed with TypeError"),
    ],
)
def test_a_function_that_never_works_is_refused_at_once(function, complaint):
    with pytest.raises(dicenight.InputError, match=f"strategies.\\w+: .*{complaint}"):
        dicenight.load(night(function))


@pytest.mark.parametrize("engine", ["fast", "simpy"])
@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        (lambda moment: 0 if moment.total == 22 else 1, r"total=22, .*\), returned 0, not a"),
        (lambda moment: 1 + 0 / (moment.total - 22), r"total=22, .*failed with ZeroDivisionError"),
    ],
)
def test_a_failure_in_play_names_the_moment(function, complaint, engine):
    with pytest.raises(dicenight.DicenightError, match=f"^The strategy 'function', .*{complaint}"):
        run(night(function), engine=engine, replications=100)


def test_a_scenario_alone_cannot_reach_a_function():
    text = "game: pig\nstrategies: {mine: {function: os.system}}"
    assert "strategies.mine: the Python function 'os.system' is not stored" in refusal(text)
