"""Ways in which editors and spreadsheets save the same text."""

SAVED_AS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "blank rows": lambda text: text.replace("\n", "\n\n").encode(),
}
SHEET_SAVED_AS = SAVED_AS | {
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "capitals": lambda text: (
        text.partition("\n")[0].upper() + "\n" + text.partition("\n")[2]
    ).encode(),
    "title": lambda text: f"Our group,,\n,,\n{text},,\n".encode(),
}
