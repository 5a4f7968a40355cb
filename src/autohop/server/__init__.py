"""The web page, the HTTP API and the interfaces that other tools speak. Needs `serve`."""
