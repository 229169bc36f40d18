import pytest

from wantads.text.languages import detect_language

ARTICLE = "We spent a week in Kyoto, and these are the words that helped us most on the way there."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Ich suche ein neues Fahrrad für den Weg zur Arbeit.", "de"),
        ("Mi abuela murió ayer y estoy muy triste.", "es"),
        ("我的狗死了", "zh"),
        ("Моя собака умерла вчера", "ru"),
        ("I need a hotel in Paris next week. Ma mère est morte hier soir.", "fr"),
        ("Merci", "en"),
        ("lol omg brb gonna grab pizza w jess l8r", "en"),
        ("Nikon D750, Sigma 35mm, Manfrotto tripod, Lowepro bag", "en"),
        ("I love the 拉面 at the place near my flat", "en"),
        ("Mi hijo murió ayer.", "es"),
        ("Ich brauche ein Zelt.", "de"),
        ("J'ai besoin d'une tente.", "fr"),
        ("テントが欲しいです。", "ja"),
        ("Café crème brûlée", "en"),
        ("ukulele, origami, taekwondo, sushi", "en"),
        ("Need new tent.", "en"),
        ("My favourite writers are 村上春樹, 吉本ばなな and 川端康成.", "en"),
        (
            f"{ARTICLE}\nお疲れ様でした: good work\nいただきます: thanks\n居酒屋: pub\n温泉: spa",
            "en",
        ),
        (f"{ARTICLE} The sign said 「本日は臨時休業とさせていただきます。ご了承ください。」", "en"),
        (f'{ARTICLE} He said "je ne sais pas ce que vous voulez dire par là, mon ami".', "en"),
        ("I am so sad. 我的狗昨天死了。", "zh"),
        ("昨天买了 MacBook Pro，装了 Visual Studio Code，感觉比以前的电脑快多了。", "zh"),
        ("Мій син помер учора.", "uk"),
        ("Учора я купіў новы намёт, і мы паедзем у паход на возера.", "be"),
        ("Јуче сам купио нови шатор и идемо на језеро са децом.", "sr"),
        ("मलाई नयाँ पाल चाहिएको छ किनभने हामी भोलि हिमाल जाँदैछौं।", "ne"),
        ("Jeg trenger et nytt telt til turen i helgen.", "no"),
        ("Potrebujem nový stan, pretože ideme cez víkend do hôr.", "sk"),
        ("Necessito una tenda nova perquè anem a la muntanya aquest cap de setmana.", "ca"),
        ("Ek het 'n nuwe tent nodig, want ons gaan die naweek kamp.", "af"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language
