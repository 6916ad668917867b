"""Imbalance Explorer. Run it with `streamlit run app.py`."""

from pages.ui import navigation

navigation.run()
