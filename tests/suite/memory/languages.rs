//! Function words, endings and accents do not decide a match.

use super::*;

struct Case {
    task: &'static str,
    /// The same subject, with other endings or accents.
    alike: &'static [&'static str],
    /// Another subject, in the same function words and generic words.
    unlike: &'static str,
}

const CASES: &[Case] = &[
    Case {
        task: "Por favor, arregla el error que aparece cuando se exporta la factura en el panel",
        alike: &["Exportar las facturas de los paneles", "exportar facturas"],
        unlike: "Por favor, arregla el error que sale cuando se pinta el logo en la cabecera",
    },
    Case {
        task: "Corrige le calcul des réductions dans les commandes, s'il te plaît",
        alike: &["La réduction de la commande est mal calculée", "reduction commande"],
        unlike: "Corrige le style des boutons dans les menus, s'il te plaît",
    },
    Case {
        task: "Bitte behebe den Fehler bei der Prüfung von Rechnungen für die Kunden",
        alike: &["Die Prüfungen der Rechnung eines Kunden", "Prufung Rechnung"],
        unlike: "Bitte behebe den Fehler bei der Farbe von Knöpfen für die Startseite",
    },
    Case {
        task: "Пожалуйста, исправь ошибку при экспорте отчётов в таблицу",
        alike: &["Экспорт отчёта в таблицы снова падает с ошибкой", "экспорт отчета"],
        unlike: "Пожалуйста, исправь ошибку при загрузке картинок в профиль",
    },
    Case {
        task: "Corrigir a validação do endereço na cobrança",
        alike: &["validacao endereco cobranca falha", "As validac\u{327}o\u{303}es dos enderec\u{327}os"],
        unlike: "Corrigir a cor do botão na página",
    },
    Case {
        task: "Lütfen bu faturaların ve müşterilerin raporunu düzelt",
        alike: &["Müşteri için fatura raporları", "musteri faturalari"],
        unlike: "Lütfen bu menünün ve logonun rengini düzelt",
    },
    Case {
        task: "Korjaa virhe, joka on laskujen ja tilausten raportissa",
        alike: &["Laskun raportti ei toimi", "laskut raportissa"],
        unlike: "Korjaa virhe, joka on kuvien ja valikon värissä",
    },
];

fn shop_with(turn: &Turn) -> Shop {
    let mut shop = Shop::empty();
    shop.learn(turn);
    shop
}

#[test]
fn endings_and_accents_do_not_hide_a_match() {
    for case in CASES {
        let mut shop = shop_with(&turn("t", case.task, edit_and_test("src/money.ts")));
        for prompt in case.alike {
            assert_eq!(shop.recall(prompt).items.len(), 1, "{prompt}");
        }
    }
}

#[test]
fn function_words_and_generic_words_make_no_match() {
    for case in CASES {
        let mut shop = shop_with(&turn("t", case.task, edit_and_test("src/money.ts")));
        assert_eq!(shop.recall(case.unlike).text, "", "{}", case.unlike);
    }
}

#[test]
fn a_task_without_accents_is_found_with_them_and_shown_in_the_prompts_words() {
    let mut shop = shop_with(&turn("t", "Corrigir a validacao do endereco na cobranca", edit_and_test("src/money.ts")));
    let reason = shop.recall("A validação do endereço").items[0].reason.clone();
    assert!(reason.contains("validação") && reason.contains("endereço"), "{reason}");
}

#[test]
fn a_short_task_takes_the_language_of_its_answer() {
    let answer = "Ich habe das geändert, und es ist jetzt in Ordnung.".into();
    let mut shop = shop_with(&Turn { answer, ..turn("t", "Preise Produkte", edit_and_test("src/money.ts")) });
    assert_eq!(shop.recall("Der Preis des Produkts").items.len(), 1);
}

#[test]
fn english_words_in_foreign_prose_match_paths() {
    let mut shop = shop_with(&turn("t", "Tidy up the totals", edit_and_test("checkout/invoices.ts")));
    assert_eq!(shop.recall("Arregla los invoices del checkout").items.len(), 1);
}
