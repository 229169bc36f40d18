from wantads.store.experiment_queries import Arm


def arm_of(views, clicks):
    return Arm(
        len(views), *(each.sum() for each in (views, clicks, views**2, clicks**2, views * clicks))
    )
