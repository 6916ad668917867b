"""The app, with a thread that keeps writing how much of any upload the server still holds."""

import gc
import os
import threading
import time
from pathlib import Path

ROWS = 777


def count():
    from streamlit.runtime.uploaded_file_manager import UploadedFile, UploadedFileRec

    from imbcore import Run, Table
    from imbcore.export.project import File

    while True:
        found = [it for it in gc.get_objects() if type(it) in (Table, File, UploadedFile, UploadedFileRec, Run)]
        held = sum(len(it.y) == ROWS if type(it) is Run else it.name == "secret.csv" for it in found)
        del found
        Path(os.environ["COUNT_FILE"]).write_text(str(held))
        time.sleep(0.5)


if __name__ == "__main__":
    from pages.ui import navigation

    navigation.run()
    if "counter" not in [it.name for it in threading.enumerate()]:
        threading.Thread(target=count, name="counter", daemon=True).start()
