"""Evaluation on a live site: experiments that split its traffic, and blind judging."""
