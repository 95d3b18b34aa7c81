//! What the build script knows of each language, beside its stemmer and its published list of stop words.

use snowball_stemmers_rs::Algorithm;

pub struct Language {
    pub algorithm: Algorithm,
    /// Variants of the component's `Alphabet`.
    pub alphabets: &'static [&'static str],
    /// Its list in the crate `stop-words`: NLTK's where there is one, and else that of Stopwords ISO.
    pub list: Option<&'static str>,
    /// Function words and courtesies that the list lacks.
    pub function_words: &'static str,
    /// Words of the list that may well be the subject of a task.
    pub content_words: &'static str,
    /// The words in which any job is asked for, in enough forms to yield each of their stems.
    pub generic_words: &'static str,
    /// Letters that point to it.
    pub letters: &'static str,
    /// Endings of long words that point to it, without accents.
    pub endings: &'static str,
}

const fn language(algorithm: Algorithm, alphabets: &'static [&'static str], list: &'static str) -> Language {
    Language {
        algorithm,
        alphabets,
        list: Some(list),
        function_words: "",
        content_words: "",
        generic_words: "",
        letters: "",
        endings: "",
    }
}

const LATIN: &[&str] = &["Latin"];

/// A tie goes to the earlier one, so English is first and the rest are roughly by use.
pub const ALL: &[Language] = &[
    // These words only vote: the component has its own list of what to drop from English. The last
    // ones are function words elsewhere, and are here so that a terse English task stays English.
    Language {
        function_words: "also could done get got hello help hey let like might must need ok okay please sure thanks \
            thank want would yes add change check continue create fail failed fails fix implement make new remove run \
            show try update use work write wrong \
            os com per via plus minus min sub super post pre pro re male door men man var op mod pod net meg vi ai \
            come fine non ad ago era sin tag hat bin mine sale pot tot car ton son till dig gift tale met \
            ci cd pr ui id ids env dev int ha ah oh eh hi um em etc vs go side tab dim den nit data demi \
            mode even pan mar li",
        content_words: "d m o s t y ma",
        ..language(Algorithm::English, LATIN, "en")
    },
    Language {
        function_words: "favor gracias hola puedes podrías puede quiero necesito ahora aquí así cada después luego \
            hacer haz hace hecho ser solo vez aún todavía tras según",
        content_words: "estado estados sentido",
        generic_words: "arregla arreglar corrige corregir añade añadir agrega agregar cambia cambiar crea crear borra \
            elimina eliminar actualiza actualizar implementa revisa ejecuta escribe muestra usa usar errores falla \
            fallo problema prueba pruebas archivo fichero código nuevo funciona continúa",
        letters: "ñáéíóú",
        endings: "acion ciones miento",
        ..language(Algorithm::Spanish, LATIN, "es")
    },
    Language {
        function_words: "favor obrigado obrigada olá pode poderia quero preciso agora aqui ainda cada onde porque \
            então fazer faça faz feito uns umas neste nesta nesse nessa deste desta desse dessa pra todo todos toda \
            todas sobre após antes",
        generic_words: "corrija corrigir corrige conserte adicione adicionar adiciona altere alterar mude mudar crie \
            criar remova remover atualize atualizar implementar verifique escreva usar erro erros falha problema \
            testes arquivo ficheiro código novo funciona",
        letters: "ãõçáéíóúâêôà",
        endings: "cao coes",
        ..language(Algorithm::Portuguese, LATIN, "pt")
    },
    Language {
        function_words: "plaît stp svp merci bonjour salut peux peut pouvez pourrais veux voudrais faut cet cette ça \
            cela ceci quand lorsque lors si comme donc dont car sans sous chez vers entre après avant depuis aussi \
            encore très tout tous toute toutes chaque plus leurs elles être avoir faire fais fait ici alors pourquoi",
        generic_words: "corrige corriger répare ajoute ajouter modifie modifier changer crée créer supprime supprimer \
            implémente vérifie écris utilise erreur erreurs bogue échoue échec problème fichier nouveau nouvelle \
            fonctionne",
        letters: "éèêàâçîôùûœë",
        ..language(Algorithm::French, LATIN, "fr")
    },
    Language {
        function_words: "bitte danke hallo kannst könntest möchte mal mach beim fuer ueber koennen wurde wurden \
            worden schon immer mehr warum hinzu sowie",
        generic_words: "behebe beheben korrigiere repariere füge hinzufügen ändere ändern erstelle erstellen entferne \
            lösche aktualisiere implementiere prüfe schreibe verwende fehler probleme testen datei dateien neue \
            funktioniert",
        letters: "äöüß",
        endings: "ungen ierung ieren keit heit",
        ..language(Algorithm::German, LATIN, "de")
    },
    Language {
        function_words: "favore piacere grazie ciao puoi potresti può voglio vorrei ora adesso ancora quando dopo \
            prima ogni senza fare fatto essere",
        generic_words: "correggi correggere risolvi aggiungi aggiungere modifica cambia crea rimuovi elimina aggiorna \
            implementa controlla scrivi usa errore errori fallisce problema codice nuovo funziona",
        letters: "àèéìòù",
        endings: "zione zioni",
        ..language(Algorithm::Italian, LATIN, "it")
    },
    Language {
        function_words: "alsjeblieft alstublieft aub graag bedankt kun kunt jij wij we wanneer waarom toe even elke",
        generic_words: "repareer herstel voeg toevoegen wijzig verander maak verwijder controleer schrijf gebruik \
            fout fouten probleem nieuwe werkt",
        letters: "ëï",
        endings: "ingen heid",
        ..language(Algorithm::Dutch, LATIN, "nl")
    },
    Language {
        // The last ones are the endings that follow an apostrophe.
        function_words: "lütfen teşekkürler teşekkür merhaba bir mi misin mısın musun ben sen bunu bunun şunu olan \
            olarak sonra önce kadar göre değil var yok şimdi yine hâlâ zaman et yap yi yu ye nin nun den dan deki daki",
        generic_words: "düzelt düzeltin ekle ekleyin değiştir oluştur kaldır sil güncelle çalıştır kullan hata hatayı \
            hatası hatasını sorun sorunu testleri dosya dosyası yeni çalışmıyor",
        letters: "ğışçöü",
        endings: "leri lari lerin larin lerini larini sinda sinde iyor",
        ..language(Algorithm::Turkish, LATIN, "tr")
    },
    Language {
        function_words: "proszę dziękuję dzięki cześć możesz zrób",
        content_words: "www tel kierunku",
        generic_words: "napraw popraw dodaj zmień utwórz usuń zaktualizuj sprawdź uruchom napisz użyj błąd błędu \
            błędy testy plik pliku nowy działa",
        letters: "ąćęłńóśźż",
        endings: "owanie owania",
        ..language(Algorithm::Polish, LATIN, "pl")
    },
    Language {
        function_words: "mohon terima kasih halo",
        content_words: "bulan hari jawaban jumlah kasus pertanyaan tahun tempat waktu bagian",
        generic_words: "perbaiki tambah ubah hapus perbarui jalankan periksa kesalahan galat gagal berkas",
        ..language(Algorithm::Indonesian, LATIN, "id")
    },
    Language {
        function_words: "snälla tack hej gärna ska också bara",
        generic_words: "fixa åtgärda rätta lägg ändra skapa uppdatera kör använd fel felet tester fungerar",
        letters: "åäö",
        endings: "ningen ningar arna erna orna",
        ..language(Algorithm::Swedish, LATIN, "sv")
    },
    Language {
        function_words: "venligst tak hej gerne kan",
        generic_words: "tilføj ændr opret fjern opdater kør brug fejl fejlen virker",
        letters: "æøå",
        ..language(Algorithm::Danish, LATIN, "da")
    },
    Language {
        function_words: "vennligst takk hei gjerne snill",
        generic_words: "fiks legg endre opprett fjern oppdater kjør bruk feil feilen virker",
        letters: "æøå",
        ..language(Algorithm::Norwegian, LATIN, "no")
    },
    Language {
        function_words: "kiitos kiitti hei voitko voisitko hyvä myös vielä taas vain jotta kaikki aina jälkeen ennen",
        generic_words: "korjaa korjata lisää lisätä muuta vaihda luo poista päivitä tarkista kirjoita käytä virhe \
            virheen ongelma testit tiedosto koodi uusi toimi toimii",
        letters: "äö",
        endings: "ssa ista ujen ojen uksen ukset minen",
        ..language(Algorithm::Finnish, LATIN, "fi")
    },
    Language {
        function_words: "díky můžeš udělej",
        content_words: "článek článku články den design email strana téma tipy zprávy",
        generic_words: "oprav opravit přidej změň vytvoř odstraň aktualizuj spusť chyba chybu testy soubor funguje",
        letters: "ěřůčšžýáíéňť",
        ..language(Algorithm::Czech, LATIN, "cs")
    },
    Language {
        function_words: "rog mulțumesc mersi salut poți",
        generic_words: "repară corectează adaugă schimbă creează șterge actualizează eroare eroarea fișier",
        letters: "ăâîșțşţ",
        ..language(Algorithm::Romanian, LATIN, "ro")
    },
    Language {
        function_words: "kérlek kérem köszönöm köszi szia légy szíves is ha hozzá",
        content_words: "cikk cikkek cikkeket",
        generic_words: "javítsd javítás módosítsd töröld frissítsd futtasd hiba hibát teszt fájl működik",
        letters: "őűáéíóöúü",
        ..language(Algorithm::Hungarian, LATIN, "hu")
    },
    Language {
        function_words: "plau sisplau gràcies hola pots",
        generic_words: "arregla corregeix afegeix canvia crea elimina actualitza errada fitxer",
        letters: "àèéíòóúçï",
        ..language(Algorithm::Catalan, LATIN, "ca")
    },
    Language {
        function_words: "пожалуйста спасибо привет это эта этих который которая которое которые которых нужно можешь \
            давай сделай снова также почему очень",
        generic_words: "исправь исправить почини поправь добавь добавить измени изменить поменяй создай создать удали \
            удалить обнови обновить проверь запусти напиши используй реализуй ошибка ошибок проблема проблемы тест \
            файл код баг новый работает падает продолжай",
        letters: "ыэъё",
        ..language(Algorithm::Russian, &["Cyrillic"], "ru")
    },
    Language {
        function_words: "будь ласка дякую привіт і в у на не за по при після щоб якщо або ще вже знову я мені треба \
            потрібно можеш зроби цього ця ці які яка через",
        generic_words: "виправ виправити додай додати зміни створи видали онови перевір запусти помилка помилку \
            проблема тест файл код новий працює",
        letters: "іїєґ",
        ..language(Algorithm::Ukrainian, &["Cyrillic"], "uk")
    },
    Language {
        function_words: "molim hvala zdravo možeš šta gde kad pre posle",
        generic_words: "popravi ispravi dodaj promeni napravi ukloni obriši ažuriraj greška grešku",
        letters: "čćđšžђћџљњј",
        ..language(Algorithm::Serbian, &["Latin", "Cyrillic"], "hr")
    },
    Language {
        function_words: "παρακαλώ ευχαριστώ γεια μπορείς ένα μια ένας της τους τις στα στις στους όταν μου σου",
        generic_words: "διόρθωσε φτιάξε πρόσθεσε άλλαξε αφαίρεσε σφάλμα λάθος πρόβλημα αρχείο",
        ..language(Algorithm::Greek, &["Greek"], "el")
    },
    Language {
        function_words: "فضلك رجاء الرجاء يرجى شكرا مرحبا",
        generic_words: "أصلح إصلاح أضف إضافة خطأ الخطأ مشكلة اختبار ملف",
        letters: "ةيكىإ",
        ..language(Algorithm::Arabic, &["Arabic"], "ar")
    },
    Language {
        function_words: "لطفا ممنون سلام",
        generic_words: "اصلاح اضافه خطا مشکل تست فایل",
        letters: "پچژگکی",
        ..language(Algorithm::Persian, &["Arabic"], "fa")
    },
    Language {
        function_words: "कृपया धन्यवाद नमस्ते करो",
        generic_words: "ठीक जोड़ें बदलें त्रुटि समस्या फ़ाइल",
        ..language(Algorithm::Hindi, &["Devanagari"], "hi")
    },
    Language {
        function_words: "कृपया धन्यवाद गर्नुहोस्", ..language(Algorithm::Nepali, &["Devanagari"], "ne")
    },
    Language {
        function_words: "தயவுசெய்து நன்றி", ..language(Algorithm::Tamil, &["Tamil"], "ta")
    },
    Language {
        function_words: "խնդրում շնորհակալություն", ..language(Algorithm::Armenian, &["Armenian"], "hy")
    },
    Language {
        list: None,
        function_words: "דער די דאָס דעם און אין איז מיט פֿון פֿאַר אויף צו ניט נישט אַן איך דו ער זי עס מיר זיי וואָס ווען \
            אָדער אָבער ביטע דאַנק",
        ..language(Algorithm::Yiddish, &["Hebrew"], "")
    },
    Language {
        function_words: "prašau ačiū", letters: "ąčęėįšųūž", ..language(Algorithm::Lithuanian, LATIN, "lt")
    },
    Language {
        function_words: "palun aitäh või ning ka kus mille sest",
        letters: "õäöü",
        ..language(Algorithm::Estonian, LATIN, "et")
    },
    Language { function_words: "mesedez eskerrik", ..language(Algorithm::Basque, LATIN, "eu") },
    Language { function_words: "thoil raibh maith agat tá níl", ..language(Algorithm::Irish, LATIN, "ga") },
    Language {
        function_words: "dankon kun pri", letters: "ĉĝĥĵŝŭ", ..language(Algorithm::Esperanto, LATIN, "eo")
    },
    language(Algorithm::Sesotho, LATIN, "st"),
];
