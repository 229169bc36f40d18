"""Reads what a post's author wants, likes and has ruled out, and whether the post is sensitive."""
