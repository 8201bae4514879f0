# The codecs with long codes or shift states, on random text and on damaged bytes; mail, and domain names.
import codecs
import email.header
import email.message
import email.policy
import io
import random
import stringprep
import unicodedata
import zlib

ROUNDS = 12
ALPHABET = [*"ab ~\\\n¥‾éæü€ｱ報告报テスト한글똠갂丂龘Ê", "𠮟", "𩸽", "😀", "か\u309a", "Ê\u0304", "˩˥", "\udc80"]
NAMES = """
    gb18030 johab big5hkscs euc_kr euc_jis_2004 euc_jisx0213 shift_jis_2004 shift_jisx0213 hz iso2022_kr iso2022_jp
    iso2022_jp_1 iso2022_jp_2 iso2022_jp_3 iso2022_jp_2004 iso2022_jp_ext
"""
rng = random.Random(2022)


def attempt(function, *args):
    try:
        return function(*args)
    except UnicodeError as error:
        return error.start, error.end, error.reason


def trial(name):
    text = "".join(rng.choices(ALPHABET, k=rng.randrange(8)))
    data = text.encode(name, rng.choice(["replace", "ignore", "xmlcharrefreplace"]))
    decoder, at = codecs.getincrementaldecoder(name)(), rng.randrange(len(data) + 1)
    bytewise = "".join(decoder.decode(bytes([byte])) for byte in data)
    damaged = data[:at] + b"\xff" + data[at:]
    return (
        text,
        attempt(text.encode, name),
        data,
        bytewise,
        attempt(data[:at].decode, name),
        damaged.decode(name, "replace"),
    )


for name in NAMES.split():
    print(name, zlib.crc32(ascii([trial(name) for _ in range(ROUNDS)]).encode()))

file = io.TextIOWrapper(io.BytesIO("一行目\n二行目\n".encode("iso-2022-jp")), "iso-2022-jp")
print(file.read(2))
file.seek(file.tell())
print(file.readlines())

for charset in "iso-2022-jp", "gb18030", "euc-kr":
    message = email.message.EmailMessage()
    message["Subject"] = email.header.Header("報告", charset).encode()
    message.set_content("報告", charset=charset)
    message = email.message_from_bytes(bytes(message), policy=email.policy.default)
    print(message["subject"], repr(message.get_content()))

print("Bücher.例え.test".encode("idna"), b"xn--bcher-kva.example".decode("idna"), stringprep.map_table_b2("ß"))
old = unicodedata.ucd_3_2_0
for character in "a", "\xad", "ẞ", "😀", "\U0002f868", "㈠", "ᴬ":
    print(
        old.category(character),
        old.bidirectional(character),
        ascii(old.normalize("NFKC", character)),
        old.name(character, 0),
    )
