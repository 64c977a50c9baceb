"""`str`: its operators, methods and formatting, over UTF-8. Importing this registers them."""
