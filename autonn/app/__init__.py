"""`autonn app`: the library in a browser, on the user's own machine.

A page is a template, and a form is answered with a `Reply`, which `static/app.js` puts in place. So
no page is loaded anew for a mistake, and nothing that was entered is lost.
"""
