//! The component's regular expressions. They match bytes, with ASCII classes, and `^` and `$` match at
//! each line. None may match the empty string. Bounded repeats multiply states, so they are few.

macro_rules! patterns {
    ($($name:ident = $($part:literal)+;)*) => {
        pub const ALL: &[(&str, &str)] = &[$((stringify!($name), concat!($($part),+))),*];
    };
}

patterns! {
    // Secrets.
    PRIVATE_EDGE = r"(?i:</?private>)|-----? ?(?:BEGIN|END) [A-Z2 ]*PRIVATE KEY[A-Z ]*-*|PuTTY-User-Key-File-\d|Private-MAC: \w+";
    URL_CREDENTIALS = r#"://(?:[^\s/:@"'\\]+@|[^\s/:@"'\\]*:[^\s"'\\]*@)"#;
    WEBHOOK = r"hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/|office\.com/webhook(?:b2)?/|telegram\.org/bot"
        r"|softlayer\.com/soap/v3(?:\.1)?/";
    SECRET_WORD = r"(?i:mot de passe|pass|pw|psw|psk|secret|token|key|auth|cred|cookie|bearer|sessionid|sessid|sig|salt|mnemonic|login"
        r"|kennwort|wachtwoord|senha|contrasena|haslo|heslo|salasana|sifre|parol|adgangskode|lozinka|geslo|mdp|sandi|clave|chave|jeton"
        r"|contraseña|hasło|lösenord|jelszó|mật khẩu|schlüssel|clé)|(?:ş|Ş)ifre|(?:п|П)арол|ПАРОЛ|(?:т|Т)окен|(?:к|К)люч|(?:с|С)екрет|(?:κ|Κ)ωδικ"
        r"|密码|密碼|口令|密钥|秘钥|金鑰|令牌|パスワード|トークン|APIキー|秘密鍵|비밀번호|암호|토큰|كلمة المرور|סיסמה|पासवर्ड|รหัสผ่าน";
    // What closes a name: quotes, Markdown's bold, or the size of an array.
    NAME_END = r#"\A(?:\[\d*\]|[\\"'`\]*]+)"#;
    // What stands between a name and its value where the two are fields, as in `name: TOKEN` and `value: …`.
    PAIRED_VALUE = r#"\A\\?["']?,?(?:\s|\\n)+\\?["']?(?i:value)\\?["']? ?[:=]|\A\\?",\\?"(?i:value)\\?":"#;
    TYPE_THEN_VALUE = r"\A(?:: ?)?(?:&(?:'static )?)?(?:str|[sS]tring|SecretStr|bytes|Optional\[str\])\?? ?= ?";
    COLOUR = r"(?:\x1b|\\u001b)\[[0-9;?]*[A-Za-z]";
    PASSWORD_PROGRAM = r"(?:(?:mysql|mariadb|mongo|ldap|mosquitto_)[a-z]*|7z[az]?|(?:un)?(?:rar|zip)|sqlcmd|tsql|bcp|ipmitool|(?:redis|valkey)-cli"
        r"|ssh-keygen|sshpass|openssl|curl|https?|(?:smb|rpc)client|htpasswd -(?:[cnB]?b|bc)|sqlplus|cqlsh|cypher-shell|useradd|login"
        r"|add-generic-password|ConvertTo-SecureString|IDENTIFIED BY|identified by) ";
    PASSWORD_PIPE = r"--password-stdin|--with-token|sudo -S|chpasswd|passwd --stdin";
    PLACEHOLDER = r"\A(?:\$\{?[A-Z_][A-Z_0-9]*\}?|\$[a-z_]+|\$(?:env:|\(|\{).*|[$#]?\{\{.*|#?\{[\w.]+\}|<[\w -]+>?|%\w*%?|\*+|[xX]{3,}|\[red.*|REDACTED)\z";
    CODE_VALUE = r"\A(?:(?i:none|null|nil|true|false|undefined|&?str|string|bool(?:ean)?|number|int|bytes|any|unknown|await|new|async|function|if|the|a|an|this|your"
        r"|required|optional|missing|invalid|write|read|match|impl|enabled|disabled|on|off|u?int\d+array)|&[\[A-Z].*|&?\w+(?:::|<[A-Z]).*|\w+(?:\.\w+)+\(.*|[=>{\[(]+.*|[!&*]?[A-Za-z_][A-Za-z_.:]*!?[(\[].*|(?:self|this|process|os|settings|config|args|var|local)\.[\w.]+)\z";

    // Errors. Of exceptions the last is the cause; of diagnostics, the first.
    EXCEPTION = r#"\A(?:Caused by: |Uncaught |Exception in thread "[^"]*" )?(?:[\w.$:]+(?:Error|Exception)(?: \[\w+\])?(?::|\z)|(?:\w+\.){2,}[A-Z]\w+: )"#;
    DIAGNOSTIC = r"\A(?:(?:(?:\S+ ){0,2}\S*[:)-] )?(?i:(?:fatal )?error|fatal|panic)(?: ?\[\w+\]| [A-Z]+\d+)?: ?\S"
        r"|! \[(?:remote )?rejected\] |\[ERROR\] |npm (?:ERR!|error) |ERR_[A-Z_]+ |E: |[EF]\d{3} |\S+\.go:\d+:\d+: |curl: \(|go: (?:updates to|inconsistent|cannot|no |go\.mod)|错误|致命错误)";
    // What systems and tools say in no such shape. The sure ones prove a failure without an exit status.
    SURE_ERROR = r"(?i)command not found|: not found|no such file or directory|permission denied|is not recognized as|no module named"
        r"|segmentation fault|undefined reference to|no rule to make|未找到命令|没有那个文件或目录|不是内部或外部命令|权限不够|拒绝访问";
    // What PowerShell and `cmd` say. Neither need set an exit status for it.
    WINDOWS_ERROR = r"\A(?:ParserError: |Access is denied|The system cannot find the |系统找不到指定的"
        r"|\S+: (?:Cannot (?:find path|bind)|A (?:positional )?parameter cannot|Access to the path|Could not find a part|The specified module"
        r"|File .* cannot be loaded|无法将“|找不到路径|无法加载文件))";
    // Test runners indent these among their own lines.
    INDENTED_ERROR = r"\ACannot find module '|: connect: connection refused|: cannot find -l|\Asymbol: +(?:class|method|variable) ";
    LIKELY_ERROR = r"(?i)not found|not a git repo|cannot |can't |could not |couldn't |unable to |failed to |does not exist|did not |error while"
        r"|timed out|refused|denied|invalid |unknown |unrecognized |unsupported |already in use|already exists|no space left|not permitted"
        r"|no file |is a directory|not a directory|is not set|must be set|is required|missing |no match for|no matches f|illegal |unexpected argument|no such |bad (?:option|pattern)|blocked(?: by|:)|error connecting|not defined: -|read-only |failed for |找不到|无法|失败|不存在|超时";
    // True of many causes at once: assertions, summaries, and wrappers around the real error.
    GENERIC_ERROR = r"(?i)assert|expected:|tests? fail|could not compile|aborting due to|build fail|compilation (?:fail|error)"
        r"|command failed with exit|expect\(|ld returned|a complete log|err! (?:code|errno|path)|error (?:code|path) |elifecycle|\[help "
        r"|mismatched types|cannot find symbol|linking with|execution failed for task|to see the full stack"
        r"|exited with code|found \d+ error|task failed|errors were emitted|errors from tasks|re-run maven|for more information|测试失败|断言";
    FAILING_RUN = r"(?:^|[ ,(])[1-9]\d* (?:failed|failing|failures?\b|errors?[.,]?(?: in |$)|problems? \([1-9])|(?:Failures|Errors|Failed): +[1-9]|^(?:--- )?FAIL(?:ED)?\b|^not ok "
        r"|Traceback \(most recent|BUILD FAIL|panicked at|^make.*\*\*\*|^(?i:usage): |^(?:ℹ|#) fail [1-9]|^ *[1-9]\d* fail$|^Automatic merge failed";
    PASSING_RUN = r"^(?:test result: ok|(?:\[INFO\] )?BUILD SUCCESS|PASS$|Tests: +\d+ passed)";
    // What a check says when it went well, for when its exit status is hidden.
    SUCCESS = r"(?i)\b(?:pass|ok\b|succe|finished|done\b|built\b|compiled|checked|(?:0|no) (?:issue|error|fail|problem))|✓|✔|通过|成功";
    // A runner's line about one test or file.
    TEST_PASSED = r"\A(?:✓|✔|√|\(pass\)|ok |PASS\b|--- PASS|Passed |\[ +OK \])|(?:\.\.\. ok| PASSED)\z";
    TEST_FAILED = r"\A(?:✗|✖|✕|×|●|\(fail\)|not ok |FAIL|--- FAIL|Failed [\w.]+ \[|\[ +FAILED|---- |___+ )|(?:\.\.\. FAIL| FAILED)\z";
    TEST_TOTALS = r"\d (?:pass|fail|examples?,|tests?,|tests? failed|runs,)|Tests run: |Tests: |Passed: |^(?:ℹ|#) pass |^ *--- (?:FAIL|PASS)|^=== RUN|^Ran \d+ test";
    FAILED_ASSERTION = r"Assertion(?:Failed)?Error|^E +assert |expect\(received\)|assertion .*failed|Failed asserting|^ *[Ee]xpected: "
        r"|Failure/Error: expect|Assertion with \S+ failed|Assert\.\w+\(\) Failure|Error:[ \t]+Not equal";
    SOURCE_PLACE = r"\w\.[a-z]+(?::\d+:|:\[\d+,|\(\d+,\d+\))";
    // How a shell signs its own complaints.
    SHELL_VOICE = r"\A(?:\(eval\)|(?:/\S*/)?(?:ba|z|da|fi)?sh):(?:[a-z]+:)?(?: line| ?)(?: ?\d+:)? ";
    EXIT_STATUS = r"(?i)(?:exit code|exited with code):? *[1-9]";
    MISSING_FILE = r"(?i)no such file|not found|not exist|denied|没有那个文件";
    TRANSIENT = r"(?i)timed out|timeout|connection (?:refused|reset|closed)|econn(?:refused|reset)|couldn't connect|failed to connect|temporar|try again"
        r"|rate.?limit|too many requests|unavailable|overloaded|\block(?:ed)?\b|\bbusy\b|not ready|\b(?:429|50[234])\b|超时|稍后";
    NUMBER = r"\b(?:0x[0-9a-f]+|[0-9a-f]{7,}(?:-[0-9a-f]{4,})*|\d[\w.:]*)\b";

    // Fixes that force, skip or weaken a check, in lower case.
    WEAKENING = r#"\|\| ?(?:true|:|exit 0)|set \+e|chmod (?:-r )?0?777|a\+rwx|verify ?= ?false|sslverify|strict-ssl|ssl_no_verify|reject_?unauthorized"#
        r#"|insecureskipverify|stricthostkeychecking|break[_-]system[_-]packages|gosumdb=off|(?:husky|lefthook)=0|hookspath|skiptests|\.skip|--ignore-|-wno-error|-w ignore"#
        r#"|executionpolicy|setenforce 0|-k ["']not |eslint-disable|@ts-ignore|@ts-nocheck|noqa|type: ignore|nolint|pylint: disable|#\[allow\(|#\[ignore"#
        r#"|@disabled|@ignore|xfail|@suppresswarnings|p no:warnings|\bskip_\w+=|--skip-|--admin|nowarn|failure\.ignore"#
        r#"|(?:aserrors|audit|analyzers|lock|vet|check|strict|sslmode|fail[\w-]*)\\?"?[=:] ?(?:false|off|disable)|fail-under[= ]0"#;
    STRICTNESS = r"-D ?warnings|-Werror|--(?:max-warnings|(?:cov-)?fail-under)[= ]\d+|--strict|--frozen|--locked|-race";
    DOWNLOAD = r"(?i)\b(?:curl|wget|iwr|irm|downloadstring|invoke-webrequest|invoke-restmethod)\b";
    URL = r#"[a-z]+://[^\s"'`<>()\\,;|]+"#;

    // Files.
    PATH = r"[\w./@-]*[\w-]\.(?:py|pyi|pyx|rs|go|js|jsx|mjs|cjs|ts|tsx|vue|svelte|java|kt|scala|c|h|cc|cpp|hpp|cs|rb|php|swift|dart|lua|ex|exs|hs|ml|zig"
        r"|sh|ps1|sql|html|css|scss|md|rst|txt|toml|yaml|yml|json|xml|cfg|conf|ini|tf|proto|prisma|gradle|wit|ipynb)\b";
    PATH_ARGUMENT = r#"(?i)"(?:\w*_)?(?:file_?path|path|file|file_?name)": *"[^"]+""#;
    PATCHED_FILE = r"^(?:\*\*\* (?:Update|Add) File: |\+\+\+ b/)\S+";
    DIFFED_FILE = r"^diff --git a/\S+ b/\S+\n[^nd]";
    SCRATCH_NAME = r"(?i)(?:\A|_)(?:repro|replicate|scratch|tmp|temp[^a-z]|debug|verify)";
    TEST_PATH = r"(?i)(?:\A|[/_.-])(?:tests?|testing|spec)[/_.-]";
    HOME_FOLDER = r"(?:/var|/usr|/export|/mnt/[a-z])?/(?:home|Users)/[\w.-]+|[A-Z]:\\+Users\\+[\w.-]+";
    DEFINITION = r"\b(?:def|class|fn|func|function|struct) \w+";

    // What differs between two runs of one call without meaning anything: ids, clocks and durations.
    NONCE = r"\b(?:0x[0-9a-fA-F]{6,}|[0-9a-f]{8,}(?:-[0-9a-f]{4,})*|(?:req|request|trace)[_-][A-Za-z0-9]+|(?i:pid|attempt|retry)[ =:#]*\d+)\b"
        r"|\d+-\d\d-\d\d[T ]?|\d+:\d\d:\d\d(?:[.,]\d+)?|\d+(?:\.\d+)? ?(?:(?:[num]|µ)?s|secs?|seconds?)\b|(?:/tmp|/var/folders/\S+/T)/[\w.-]+(?:/pytest-\d+)?"
        r"|\d\d_\d\d_\d\d_\d+Z|\d+:\d\d min|(?:node:|goroutine |[sS]eed[ =:]+|duration_ms:? |耗时 ?|' \()[\d.]+";
    WAITING = r"(?i)\b(?:sleep|wait|watch|start-sleep|waitfor\w*)\b|timeout /t|wait_|_wait|yield_time";

    // The original guard's test for a line of code.
    CODE_LINE = r"[{}]|<[A-Za-z!/]|\A[ \t]*[-+]{1,3}[ \t]|;\s*\z|[A-Za-z_$][\w$]*\.[A-Za-z_$][\w$]*\(";

    // What users say.
    CORRECTION = r"(?i)\A\W*(?:(?:no|wrong)(?:[,.!:;]|\z)|nope|(?:please )?(?:undo|revert) (?:that|this|it|your|the last)|you (?:broke|forgot|missed|deleted|didn't|did not))"
        r"|(?:\A|[,.!] |but )(?:that|this|it)(?:(?:'s|’s| is| was) (?:still |all )?(?:wrong|incorrect|broken|not (?:right|correct|what|working|fixed))"
        r"| (?:didn't|didn’t|did not|doesn't|doesn’t|does not) (?:work|help|fix)| broke )"
        r"|\A(?:(?:不对|错了|不行|撤销|重做|没用)(?:\z|，|。|！|啊|吧|刚才|[ ,.!])|不是这)|搞错了|改错了|(?:改|写|做)(?:的|得)不对";
    STILL_WRONG = r"(?i)not what i (?:asked|wanted|meant)|still (?:fail|broken|wrong|not working|doesn't|does not|getting|crash|the same)|\Asame (?:error|problem)"
        r"|(?:还是|仍然)(?:不行|不对|报错|失败|一样)|不是我(?:想)?要的";
    PRAISE = r"(?i)\b(?:thanks|thank you|perfect|great|nice|lgtm|(?:that|it) work(?:s|ed)|works now|looks good)\b|好了|搞定|谢谢|可以了|不错|完美";
}
