"""The server's HTTP side: the API, the console, the judges' pages and the demo."""
