"""Imbalance Explorer. Run it with `streamlit run app.py`."""

if __name__ == "__main__":  # A worker process imports this file too, and needs none of it.
    from pages.ui import navigation

    navigation.run()
