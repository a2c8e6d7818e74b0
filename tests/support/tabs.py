"""A browser tab without a browser: it follows a page's links and sends its forms."""

from html.parser import HTMLParser
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit
from xml.etree.ElementTree import TreeBuilder

from tests.support.sites import HTML, body

_VOID = {"br", "hr", "input", "link", "meta"}


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, dict(attrs))
        if tag in _VOID:
            self.builder.end(tag)

    def handle_endtag(self, tag):
        if tag not in _VOID:
            self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


def words_in(element):
    return " ".join("".join(element.itertext()).split())


def name_of(link):
    return link.get("aria-label") or words_in(link) or link.get("title")


class Tab:
    def __init__(self, client, *, is_an_admin):
        self.client, self.is_an_admin, self.url = client, is_an_admin, "/"

    def open(self, url):
        self.url = urljoin(self.url.partition("?")[0], url).partition("#")[0]
        response = self.client.get(self.url, headers=HTML)
        if response.status_code == 302:
            return self.open(response.url)
        parser = _Parser()
        parser.feed(response.content.decode())
        self.main = parser.builder.close().find(".//*[@id='content']")
        for json in self.all("br-json"):
            json.clear()
        return self

    def open_batch(self, batch_id):
        admins = f"/admin/batches/batch/{batch_id}/change/"
        return self.open(admins if self.is_an_admin else f"/api/batches/{batch_id}/")

    def open_items(self, batch_id, **query):
        admins = f"/admin/batches/batchitem/?batch={batch_id}&"
        start = admins if self.is_an_admin else f"/api/batches/{batch_id}/items/?"
        return self.open(start + urlencode(query, doseq=True))

    def click(self, name):
        return self.open(self.link(name))

    def download(self, name):
        response = self.client.get(self.link(name))
        assert response.status_code == 200
        return body(response)

    def submit(self, button, **changes):
        """Sends the first form with this button, as it stands but for the changes."""
        forms = self.main.iter("form")
        form = next(it for it in forms if button in map(words_in, it.iter("button")))
        query = urlencode(_values_of(form) | changes, doseq=True)
        return self.open(f"{form.get('action', '').partition('?')[0]}?{query}")

    def link(self, name):
        """Of the first whose name starts so."""
        found = [it.get("href") for it in self.main.iter("a") if name_of(it).startswith(name)]
        assert found, f"No link {name} in: {self.text}"
        return found[0]

    def all(self, css_class):
        return [it for it in self.main.iter() if css_class in (it.get("class") or "").split()]

    def part(self, element_id):
        return self.main.find(f".//*[@id='{element_id}']")

    @property
    def text(self):
        return words_in(self.main)

    @property
    def query(self):
        return parse_qs(urlsplit(self.url).query)

    @property
    def total(self):
        """Of the listed items."""
        return int(words_in(self.part("listed")).split()[2])

    @property
    def headings(self):
        return list(map(words_in, self.part("result_list").findall("thead/tr/th")))

    @property
    def rows(self):
        rows = self.part("result_list").findall("tbody/tr")
        return [list(map(words_in, row)) for row in rows if row.get("class") != "br-under"]


def _values_of(form):
    values = {}
    for field in form.iter("input"):
        if field.get("type") != "checkbox" or "checked" in field.attrib:
            values.setdefault(field.get("name"), []).append(field.get("value") or "")
    for field in form.iter("select"):
        option = next((it for it in field if "selected" in it.attrib), field[0])
        values[field.get("name")] = [option.get("value", option.text)]
    return values
