LAPTOP = "I am looking for a new laptop"
DOCTOR = "We're going to the doctor right now"
NOKIA = "The Nokia N95 is a good cell phone for several reasons"
FACT = "The meeting was on the second floor."
THINGS = ["tent", "kayak", "sofa", "camera", "piano", "bike", "kettle", "lamp"]
SENTENCES = [
    {"text": form.format(thing), "intent": intent, "sentiment": sentiment}
    for thing in THINGS
    for form, intent, sentiment in (
        ("Gimme a {}", True, "neutral"),
        ("The {} is groovy", False, "positive"),
        ("The {} is bogus", False, "negative"),
        ("The {} stands there", False, "neutral"),
    )
]
