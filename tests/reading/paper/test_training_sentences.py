from tests.conftest import EXAMPLES, lines_of, run
from tests.reading.paper.example_sentences import THINGS


def test_from_raw_text_to_a_match_on_the_command_line(write, tmp_path):
    wanted = write(
        "wanted.csv", "text\n" + "\n".join(f"Somebody sell me a {thing}" for thing in THINGS)
    )
    articles = write(
        "wiki.txt", "".join(f" = {t} = \n The {t} is an old object . \n" for t in THINGS)
    )
    reviews = write(
        "reviews.csv", "pros,cons,review\nsturdy,heavy,It is sturdy. Too heavy. It came today."
    )
    out = [tmp_path / "intention.csv", tmp_path / "sentiment.jsonl"]
    [line] = lines_of(
        run("label", "intention", wanted, "--encyclopedia", articles, "--out", out[0], "--json")
    )
    assert line == {"written": 16, "intent": {"true": 8, "false": 8}}
    assert run("label", "sentiment", reviews, "--out", out[1]).returncode == 0
    assert run("fit-classifiers", *out, "--out", tmp_path / "svms").returncode == 0
    options = ["--method", "bcca", "--classifiers", tmp_path / "svms", "--json"]
    done = run(
        "match", "--ads", EXAMPLES / "ads.csv", "-", *options, stdin="Somebody sell me a guitar."
    )
    assert lines_of(done)[0]["ads"][0]["id"] == "guitar"
