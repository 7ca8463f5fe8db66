"""Who may ask: keys, the page's cookie, and keeping other web sites out."""
