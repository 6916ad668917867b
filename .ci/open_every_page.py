"""Fails if any page raises or shows an error. Needs nothing but the app's own requirements."""

import sys
from pathlib import Path

from streamlit.testing.v1 import AppTest

root = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(root))
app = AppTest.from_file(root / "app.py", default_timeout=120).run()
for page in sorted(root.glob("pages/[a-z]*.py")):
    app.switch_page(f"pages/{page.name}").run()
    if problems := [element.value for element in (*app.exception, *app.error)]:
        sys.exit(f"{page.name}: {problems}")
    print(f"{page.name}: {app.title[0].value}")
