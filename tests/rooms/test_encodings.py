import json

import pytest

import jamroom

CHATS = {
    "cp1251": [("Аня", "Привет, когда выходит сборка?"), ("Борис", "Завтра утром, если тесты пройдут.")],
    "gbk": [("小明", "你好，今天下午开会吗？"), ("小红", "三点开会，请带上报告。")],
    "cp1252": [("Zoé", "C’est prêt — ça coûte 5 € par tête."), ("Jürgen", "Schön, dann bis später.")],
    "cp932": [("太郎", "こんにちは、会議は何時ですか。"), ("花子", "三時からです。①の部屋です。")],
    "cp949": [("민수", "안녕하세요, 회의는 몇 시인가요?"), ("지영", "세 시입니다. 똠양꿍을 먹어요.")],
    "cp1250": [("Michał", "Czy możemy już zacząć spotkanie?"), ("Żaneta", "Proszę poczekać pięć minut.")],
    "windows-1250": [("Přemysl", "Můžeme už začít schůzku?"), ("Věra", "Ještě chvíli počkejte, děkuji.")],
    "1250": [("Gergő", "Kezdhetjük a megbeszélést?"), ("Tünde", "Előbb nézzük meg a működő változatot.")],
    "cp1253": [("Ελένη", "Πότε αρχίζει η συνάντηση;"), ("Κώστας", "Σε πέντε λεπτά.")],
    "cp1254": [("Işıl", "Toplantı ne zaman başlıyor?"), ("Doğan", "Beş dakika sonra, görüşürüz.")],
    "cp874": [("สมชาย", "ประชุมเริ่มกี่โมงครับ"), ("มาลี", "เริ่มตอนบ่ายสามโมงค่ะ")],
}
FORMS = {
    "text": lambda chat: "".join(f"{who}: {text}\n" for who, text in chat),
    "csv": lambda chat: "speaker,text\n" + "".join(f'{who},"{text}"\n' for who, text in chat),
    "json": lambda chat: json.dumps([{"name": who, "content": text} for who, text in chat], ensure_ascii=False),
    "lines": lambda chat: "\n".join(json.dumps({"name": w, "content": t}, ensure_ascii=False) for w, t in chat),
}


def read(tmp_path, data):
    (tmp_path / "chat.log").write_bytes(data)
    log = jamroom.open_transcript(tmp_path / "chat.log")
    return [(message.author, message.text) for message in log.messages]


@pytest.mark.parametrize("english", [0, 300], ids=["alone", "after-english"])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", CHATS)
def test_a_chat_in_a_windows_code_page_reads_right(encoding, form, english, tmp_path):
    chat = [("ada", "The build is green and the notes are written.")] * english + CHATS[encoding]
    assert read(tmp_path, FORMS[form](chat).encode(encoding)) == chat


def test_a_stray_byte_does_not_garble_the_rest_of_a_utf_8_file(tmp_path):
    assert read(tmp_path, FORMS["text"](CHATS["cp1251"]).encode() + b"bo: caf\xe9\n")[:2] == CHATS["cp1251"]


def test_colour_codes_do_not_make_a_code_page_binary(tmp_path):
    assert read(tmp_path, "\x1b[32mZoé\x1b[0m: Voilà.\nbo: Merci.\n".encode("cp1252"))[0] == ("Zoé", "Voilà.")
