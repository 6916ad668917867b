"""Imbalance Explorer. Run it with `streamlit run app.py`."""

from pages.ui import navigation

if __name__ == "__main__":  # A worker process imports this file too.
    navigation.run()
