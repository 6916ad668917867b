"""A visitor without a browser, who speaks Streamlit's own protocol to a server on loopback. Tests use it too."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import requests
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

PATIENCE_SECONDS = 180
WITHOUT_COOKIES = {"STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false"}  # for a server that takes its uploads


class Visitor:
    def __init__(self, socket: ClientConnection, url: str) -> None:
        self.socket, self.url, self.session = socket, urlsplit(url), ""
        self.page, self.query = self.url.path.strip("/"), self.url.query
        self.widgets, self.held, self.stops = {}, {}, None
        self.errors, self.warnings = list[str](), list[str]()

    def start(self, fragment: str = "", **widget: object) -> None:
        """Ask for a run of the page, with at most one widget changed."""
        request = BackMsg()
        asked = request.rerun_script
        asked.page_name, asked.query_string, asked.fragment_id = self.page, self.query, fragment
        asked.cached_message_hashes.extend(self.held)
        if widget:
            asked.widget_states.widgets.add(**widget)
        self.socket.send(request.SerializeToString())

    def messages(self) -> Iterator[ForwardMsg]:
        while True:
            message = ForwardMsg.FromString(self.socket.recv(PATIENCE_SECONDS))
            if message.metadata.cacheable:
                self.held[message.hash] = None
            if message.HasField("new_session"):
                self.session = message.new_session.initialize.session_id
            elif message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            elif message.HasField("delta"):
                self._note(message.delta)
            yield message

    def _note(self, delta: object) -> None:
        kind = delta.new_element.WhichOneof("type")
        element = kind and getattr(delta.new_element, kind)
        if kind in ("selectbox", "button_group", "button", "file_uploader"):
            self.widgets[element.label] = element
        elif kind == "exception":
            self.errors.append(element.message)
        elif kind == "alert" and element.format in (element.ERROR, element.WARNING):
            (self.errors if element.format == element.ERROR else self.warnings).append(element.body)
        elif kind == "bidi_component" and element.component_name == "stops":
            data = json.loads(element.json)
            has = self.stops[3] if self.stops and self.stops[2]["id"] == data["id"] else []
            self.stops = element.id, delta.fragment_id, data, [*has, *data["ready"]]

    def run(self, fragment: str = "", **widget: object) -> float:
        """Seconds until the server has sent the whole page."""
        began = time.perf_counter()
        self.start(fragment, **widget)
        next(
            it
            for it in self.messages()
            if it.HasField("script_finished") and it.script_finished != it.FINISHED_EARLY_FOR_RERUN
        )
        return time.perf_counter() - began

    def open(self, page: str, more: str = "") -> float:
        self.page, self.query, self.stops = page, "&".join(filter(None, [self.query, more])), None
        return self.run()

    def choose(self, label: str, option: str) -> float:
        widget = self.widgets[label]
        if widget.DESCRIPTOR.name == "Selectbox":
            return self.run(
                id=widget.id, string_value=next(it for it in widget.options if it.split(" · ")[0] == option)
            )
        return self.run(id=widget.id, string_array_value={"data": [option]})

    def upload(self, contents: bytes, name: str = "table.csv") -> float:
        """On the Data page."""
        began, request = (
            time.perf_counter(),
            BackMsg(file_urls_request={"file_names": [name], "session_id": self.session}),
        )
        self.socket.send(request.SerializeToString())
        urls = next(it for it in self.messages() if it.HasField("file_urls_response")).file_urls_response.file_urls[0]
        with requests.Session() as web:
            web.trust_env = False
            web.put(f"http://{self.url.netloc}{urls.upload_url}", files={"file": (name, contents)}).raise_for_status()
        file = {"name": name, "size": len(contents), "file_id": urls.file_id}
        uploader = self.widgets["Upload your table, or a saved project"]
        self.run(id=uploader.id, file_uploader_state_value={"uploaded_file_info": [file]})
        return time.perf_counter() - began

    def think(self, seconds: float) -> None:
        """Meanwhile, ask for the live sliders' stops as the browser does."""
        until = time.perf_counter() + seconds
        while self.stops and (wait := self.stops[2]["wait"] / 1000) and time.perf_counter() + wait < until:
            time.sleep(wait)
            component, fragment, data, has = self.stops
            asked = [{"event": "more", "value": {"id": data["id"], "has": has}}]
            self.run(fragment, id=_make_trigger_id(component, "events"), json_trigger_value=json.dumps(asked))
        time.sleep(max(0.0, until - time.perf_counter()))


@contextmanager
def visiting(url: str) -> Iterator[Visitor]:
    """Leaving the block closes the tab."""
    address = f"ws://{urlsplit(url).netloc}/_stcore/stream"
    named = {"max_size": None, "proxy": None, "compression": None, "ping_interval": None, "open_timeout": 60}
    with connect(address, subprotocols=["streamlit"], **named) as socket:
        yield Visitor(socket, url)
