use super::*;

#[test]
fn secrets_go_and_their_surroundings_stay() {
    let cases = [
        ("key sk-ant-api03-abcdefghijklmnop1234 here", "key [redacted] here"),
        ("a\\nghp_abcdefghijklmnopqrstuvwxyz0123456789", "a\\n[redacted]"),
        ("cut off: AKIAIOSFODNN7", "cut off: [redacted]"),
        ("export DB_PASSWORD=hunter2 && run", "export DB_PASSWORD=[redacted] && run"),
        (r#"{"api_key": "two words", "n": 1}"#, r#"{"api_key": "[redacted]", "n": 1}"#),
        (r#"{"text":"{\"clientSecret\":\"abc\"}"}"#, r#"{"text":"{\"clientSecret\":\"[redacted]\"}"}"#),
        ("-H 'Authorization: Bearer abc.def-123' x", "-H 'Authorization: Bearer [redacted]' x"),
        ("postgres://app:p@ss/w0rd@db:5432/x", "postgres://[redacted]@db:5432/x"),
        ("redis://:hunter2@cache", "redis://[redacted]@cache"),
        ("curl -u admin:hunter2 host", "curl -u admin:[redacted] host"),
        ("mysql -u root -phunter2 db", "mysql -u root -p[redacted] db"),
        ("login --password hunter2", "login --password [redacted]"),
        ("my password is hunter2.", "my password is [redacted]."),
        ("数据库密码是 hunter2，请连接", "数据库密码是 [redacted]，请连接"),
        ("a <PRIVATE>b <private>c</private> d</private> e", "a [redacted] e"),
        ("\x1b[31mghp_abcdefghijklmnopqrstuvwxyz0123456789\x1b[0m", "[redacted]"),
        ("PASSWORD_PROD=hunter2 ./run", "PASSWORD_PROD=[redacted] ./run"),
        ("app --client-secret hunter2", "app --client-secret [redacted]"),
        ("CREATE USER a IDENTIFIED BY 'hunter2'", "CREATE USER a IDENTIFIED BY '[redacted]'"),
        ("setx API_KEY Zq7xKp9mW4vT2b", "setx API_KEY [redacted]"),
        ("name: DB_PASSWORD\n  value: Zq7xKp9mW4vT2b", "name: DB_PASSWORD\n  value: [redacted]"),
        ("password: `hunter2` and **Password:** hunter2", "password: `[redacted]` and **Password:** [redacted]"),
        ("Authorization: ApiKey c2VjcmV0", "Authorization: ApiKey [redacted]"),
        ("Cookie: theme=dark; sessionid=abc\nHost: a", "Cookie: [redacted]\nHost: a"),
        ("az login -u ops -p Wq7zebra && ls", "az login -u ops -p [redacted] && ls"),
        ("echo hunter2 | docker login --password-stdin", "echo [redacted] | docker login --password-stdin"),
        ("Пароль от тестовой базы: Wq7zebra", "Пароль от тестовой базы: [redacted]"),
        ("Server=db;Password=hunter2;Database=shop", "Server=db;Password=[redacted];Database=shop"),
        ("/v1?access_token=abc123&page=2", "/v1?access_token=[redacted]&page=2"),
        ("password: str = \"hunter\"", "password: str = \"[redacted]\""),
        ("a <private>never closed", "a [redacted]"),
        ("x\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\n[...]", "x\n[redacted]"),
        ("MIIE\n-----END OPENSSH PRIVATE KEY-----\ny", "[redacted]\ny"),
    ];
    for (text, expected) in cases {
        assert_eq!(redact(text), expected);
        assert_eq!(redact(expected), expected, "redacting twice changes nothing");
    }
}

#[test]
fn code_and_prose_about_secrets_stay() {
    for text in [
        "task-management-for-large-teams-2024",
        "def login(password: str, token=None):",
        "password = request.POST['password']",
        "API_KEY=$API_KEY ./run",
        "max_tokens: 2000",
        "token = session.access_token",
        "the key of parseHttp2ResponseBody",
        "the password is wrong",
        "ssh://git@host/team/repo.git",
        "http://localhost:3000/@vite/client",
        "input(\"Password: \")",
        "--- PASS: TestParseV2Header (0.00s)",
        "PWD=/home/ann/shop PASSWORD_FILE=secret1",
        "{ token: accessToken, secret: string; }",
        "const STORAGE_KEY = 'theme'",
        "mkdir -p out && docker run -p 80:80 login",
        "pass=3 fail=0; echo ${TOKEN:0:8}",
        "grep -E 'auth|401|E403'",
        "let signing_key = ed25519_dalek::SigningKey::generate(&mut rng);",
        "{ privateKey: Uint8Array } private_key: &[u8],",
        "SyntaxError: Unexpected token: punc",
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn typed_text_keeps_its_plain_words() {
    for text in ["POSTGRES_PASSWORD=postgres", "a password: press Enter", "use `<private>` for it", "pg://app:app@db"] {
        assert_ne!(redact(text), text);
        assert_eq!(redact_as(Source::Typed, text), text);
    }
    assert_eq!(redact_as(Source::Typed, "password: hunter2 <private>x"), "password: [redacted] [redacted]");
    assert_eq!(redact_as(Source::Skill, "password: hunter2 <private>x"), "password: [redacted] <private>x");
}

#[test]
fn any_mix_of_telling_pieces_is_read_without_a_panic() {
    let pieces: Vec<&str> =
        "password|token|key|Cookie|Authorization|пароль|密码|=|:|：| is | |\n|\"|'|`|\\|**|é|は|-p|-u|curl |\
        az login |echo |sudo -S|://|@|/|sk-|AP|12345678:|Zq7xKp9mW4vT2b|<private>|</private>|;|&|(|,|>|value"
            .split('|')
            .collect();
    for seed in 0..20_000 {
        let pick = |place: usize| crate::base::hash::of(&[&seed.to_string(), &place.to_string()]) as usize;
        let text: String = (0..12).map(|place| pieces[pick(place) % pieces.len()]).collect();
        assert!(secrets(Source::Captured, &text).iter().all(|secret| text.get(secret.clone()).is_some()), "{text}");
    }
}
