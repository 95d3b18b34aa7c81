//! Every setting: its name, range, default, description, and its name in the tools that pawl replaces.

use serde_json::{Value, json};

use crate::console::answer::{SettingItem, SettingSource, SettingType};

/// The values that a setting takes, and its default.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "the names say all")]
pub enum Kind {
    Flag {
        default: bool,
    },
    Integer {
        default: u32,
        min: u32,
        max: u32,
    },
    /// From 0 to 1.
    Share {
        default: f64,
    },
    Choice {
        default: &'static str,
        choices: &'static [&'static str],
    },
    /// Empty by default, and of at most `max` code points.
    Text {
        default: &'static str,
        max: u32,
    },
}

/// One setting.
#[derive(Debug)]
pub struct Setting {
    /// Its name.
    pub key: &'static str,
    /// Its values.
    pub kind: Kind,
    /// Its name in a tool that pawl replaces, or empty.
    pub alias: &'static str,
    /// What it does.
    pub description: &'static str,
    /// The same in Chinese.
    pub chinese: &'static str,
}

impl Setting {
    /// The value that holds unless another is set.
    pub fn default(&self) -> Value {
        match self.kind {
            Kind::Flag { default } => json!(default),
            Kind::Integer { default, .. } => json!(default),
            Kind::Share { default } => json!(default),
            Kind::Choice { default, .. } | Kind::Text { default, .. } => json!(default),
        }
    }

    /// The values that it takes, in words.
    pub fn range(&self) -> String {
        match self.kind {
            Kind::Flag { .. } => "true or false".to_owned(),
            Kind::Integer { min, max, .. } => format!("a whole number from {min} to {max}"),
            Kind::Share { .. } => "a number from 0 to 1".to_owned(),
            Kind::Choice { choices, .. } => format!("one of {}", choices.join(", ")),
            Kind::Text { max, .. } => format!("text of at most {max} characters"),
        }
    }

    /// The setting as `settings.list` gives it while nobody has set it.
    pub fn describe(&self) -> SettingItem {
        let (kind, min, max, choices) = match self.kind {
            Kind::Flag { .. } => (SettingType::Flag, None, None, None),
            Kind::Integer { min, max, .. } => (SettingType::Integer, Some(min), Some(max), None),
            Kind::Share { .. } => (SettingType::Share, None, None, None),
            Kind::Choice { choices, .. } => (SettingType::Choice, None, None, Some(choices)),
            Kind::Text { max, .. } => (SettingType::Text, None, Some(max), None),
        };
        SettingItem {
            key: self.key.to_owned(),
            kind,
            default: self.default(),
            value: self.default(),
            source: SettingSource::Default,
            range: self.range(),
            description: self.description.to_owned(),
            description_zh: self.chinese.to_owned(),
            alias: self.alias.to_owned(),
            min,
            max,
            choices: choices.map(|choices| choices.iter().map(|&choice| choice.to_owned()).collect()),
        }
    }
}

/// The environment variables that are other names for settings. A host passes those that are set with each call.
pub fn variables() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|setting| setting.alias).filter(|alias| alias.starts_with("SE_"))
}

const fn flag(default: bool) -> Kind {
    Kind::Flag { default }
}

const fn integer(default: u32, min: u32, max: u32) -> Kind {
    Kind::Integer { default, min, max }
}

const fn share(default: f64) -> Kind {
    Kind::Share { default }
}

/// The first choice is the default.
const fn choice(choices: &'static [&'static str]) -> Kind {
    Kind::Choice { default: choices[0], choices }
}

const fn text(max: u32) -> Kind {
    Kind::Text { default: "", max }
}

const OWN_PRESET: Kind = choice(&["inherit", "default", "eager", "patient", "baseline"]);
const OWN_MODE: Kind = choice(&["inherit", "cut", "watch", "off"]);
const WHEN: &[&str] = &["retry", "always", "never"];
const MILLION: u32 = 1_000_000;

macro_rules! settings {
    ($($name:ident $key:literal $alias:literal $kind:expr, $english:literal $chinese:literal;)*) => {
        $(#[doc = $english] pub const $name: &Setting = &Setting { key: $key, kind: $kind, alias: $alias, description: $english, chinese: $chinese };)*
        /// Every setting.
        pub const ALL: &[&Setting] = &[$($name),*];
    };
}

settings! {
    ENABLED "enabled" "" flag(true), "Whether pawl does anything at all." "是否启用 pawl。";
    LANGUAGE "language" "" choice(&["auto", "en", "zh"]), "The language of notices. `auto` follows your prompts, then your locale." "通知的语言。auto 先看提问的语言，再看系统区域设置。";
    NOTIFY "notify" "notify.enabled" flag(true), "Tell the user about each cut and denial, what was recalled, and each new draft." "在截断、拒绝、回忆经验和有新草稿时通知用户。";
    HOLDOUT "holdout" "" share(0.0), "The share of tasks from which experience is withheld, to measure whether it helps." "不提供经验的任务比例，用来衡量经验是否有帮助。";

    GUARD "guard.enabled" "" flag(true), "Watch streams and tool calls for loops." "监测输出流和工具调用中的循环。";
    PRESET "guard.preset" "" choice(&["default", "eager", "patient", "baseline"]), "How soon to cut. `eager` wastes less and errs more; `baseline` is the five original rules." "截断的灵敏度。eager 浪费更少但误报更多；baseline 是原有的五条规则。";
    MODE "guard.mode" "" choice(&["cut", "watch", "off"]), "`watch` only records what would have been cut." "watch 只记录本会被截断的内容，不实际截断。";
    REASONING_PRESET "guard.reasoning.preset" "" OWN_PRESET, "The preset for reasoning." "推理内容使用的预设。";
    REASONING_MODE "guard.reasoning.mode" "" OWN_MODE, "The mode for reasoning." "推理内容使用的模式。";
    TEXT_PRESET "guard.text.preset" "" OWN_PRESET, "The preset for answer text." "回答正文使用的预设。";
    TEXT_MODE "guard.text.mode" "" OWN_MODE, "The mode for answer text." "回答正文使用的模式。";
    TOOL_PRESET "guard.tool.preset" "" OWN_PRESET, "The preset for tool arguments as they stream." "工具参数流使用的预设。";
    TOOL_MODE "guard.tool.mode" "" OWN_MODE, "The mode for tool arguments as they stream." "工具参数流使用的模式。";
    CALLS_PRESET "guard.calls.preset" "" OWN_PRESET, "The preset for repeated tool calls." "重复工具调用使用的预设。";
    CALLS_MODE "guard.calls.mode" "" OWN_MODE, "The mode for repeated tool calls." "重复工具调用使用的模式。";
    RETRY "guard.retry.enabled" "recovery.enabled" flag(true), "After a cut, ask the model again with a correction." "截断后附上纠正提示并重试。";
    RETRY_MAX "guard.retry.max" "recovery.maxRetries" integer(2, 0, 10), "Retries for one model request. Each may cost another loop." "每次模型请求最多重试的次数。每次重试都可能再次循环。";
    RETRY_MESSAGE "guard.retry.message" "recovery.message" text(2000), "Your own correction, in place of pawl's." "自定义纠正提示，替代内置文本。";
    EFFORT_WHEN "guard.effort.when" "effort.enabled" choice(WHEN), "When to lower the reasoning effort. It is never raised." "何时降低推理强度。只降不升。";
    EFFORT_LEVEL "guard.effort.level" "effort.value" choice(&["low", "off", "minimal", "medium", "high", "max"]), "The effort to lower it to." "要降到的推理强度。";
    STRIP_WHEN "guard.stripHistory" "stripHistory.enabled" choice(&["never", "retry", "always"]), "When to drop earlier turns' reasoning from requests to DeepSeek models." "何时从发给 DeepSeek 模型的请求中去掉之前轮次的推理。";

    JOURNAL "journal.enabled" "journal" flag(true), "Record cuts, reminders and denials." "记录截断、提醒和拒绝。";
    JOURNAL_MAX "journal.max" "" integer(1000, 1, 20_000), "Entries to keep. The oldest go first." "保留的条目数，最早的先删除。";
    JOURNAL_PREVIEW "journal.previewChars" "journalPreviewChars" integer(240, 0, 2000), "Characters of repeated text to keep in an entry." "每条记录保留的重复文本字符数。";

    MEMORY "memory.enabled" "" flag(true), "Learn from turns and recall what worked." "从每轮任务中学习，并回忆有效的做法。";
    EXCLUDED "memory.excluded" "" flag(false), "Record nothing. Loops are still cut. Meant to be set for one project." "不记录任何内容，但仍会截断循环。用于单个项目。";
    ANSWERS "memory.answers" "" flag(true), "Keep each turn's prompt and answer, redacted, so that they can be searched." "保留每轮的提问和回答（已脱敏），以便搜索。";
    RECALL "memory.recall.enabled" "behaviorAdapterEnabled" flag(true), "Give the agent a brief when a session starts, and relevant experience at a prompt." "会话开始时向智能体提供简报，并在收到提示时提供相关经验。";
    RECALL_LIMIT "memory.recall.limit" "" integer(3, 1, 20), "Items for one task. More cost more tokens." "每个任务提供的条目数。越多消耗的 token 越多。";
    RECALL_BUDGET "memory.recall.budget" "maxInjectionChars" integer(2600, 0, 100_000), "Characters for one injection." "每次注入的字符上限。";
    RECALL_MIN_SCORE "memory.recall.minScore" "minInjectionScore" share(0.3), "Turns that scored less are recalled only as warnings." "得分更低的轮次只作为警示提供。";
    HINTS "memory.hints" "" flag(true), "After a failed call, tell the agent what got past that error before." "调用失败后，告诉智能体之前是如何解决该错误的。";
    MEMORY_MAX "memory.max" "maxRecords" integer(10_000, 1, MILLION), "Experiences in a project. The least useful go first." "每个项目的经验上限，最没用的先删除。";
    YOUNG_MAX "memory.youngMax" "youngGenMax" integer(MILLION, 1, MILLION), "A further cap on experiences that have not yet proved useful." "尚未证明有用的经验的额外上限。";
    OLD_MAX "memory.oldMax" "oldGenMax" integer(MILLION, 1, MILLION), "A further cap on experiences that have proved useful." "已证明有用的经验的额外上限。";
    TTL_DAYS "memory.ttlDays" "experienceTtlDays" integer(30, 1, 36_500), "Days unused after which an experience counts as unproved again, and a warning lapses." "闲置多少天后经验重新视为未经证明、警示失效。";
    FORGET_SCORE "memory.forgetScore" "forgetScoreThreshold" share(0.3), "An experience is deleted when its outcome is below this and its confidence below the next." "结果低于此值且置信度低于下一项时删除该经验。";
    FORGET_CONFIDENCE "memory.forgetConfidence" "forgetConfidenceThreshold" share(0.2), "Experiences with less confidence are no longer recalled." "置信度低于此值的经验不再被回忆。";
    MERGE_FROM "memory.mergeThreshold" "lessonMergeThreshold" integer(20, 2, MILLION), "Experiences that a project must have before alike ones are merged." "项目至少有多少条经验后才合并相似的经验。";

    JOBS "jobs.enabled" "metaCognitionEnabled" flag(true), "Let a model write lessons and draft skills." "允许模型撰写经验和起草技能。";
    DAILY_CAP "jobs.dailyCap" "" integer(20, 0, 10_000), "Model calls in a UTC day, failed ones included." "每个 UTC 日的模型调用上限，失败的也计入。";
    MAX_PENDING "jobs.maxPending" "maxPendingReflections" integer(100, 1, 1000), "Jobs that may wait. The oldest is dropped and counted." "等待中的任务上限，超出时丢弃最早的并计数。";
    JOB_MODEL "jobs.model" "" text(200), "A cheaper model for jobs that run inside a harness. Empty means the session's model." "在智能体框架内执行任务时使用的更便宜的模型。留空则用会话的模型。";

    SELECT_MODEL "strategy.selectModel" "adaptiveModelEnabled" flag(false), "Choose the model by how this kind of task has gone." "根据同类任务的历史表现选择模型。";
    STRONG_MODEL "strategy.strongModel" "strongModel" text(200), "The model for kinds of task that score below 0.5." "平均得分低于 0.5 的任务类型使用的模型。";
    STANDARD_MODEL "strategy.standardModel" "standardModel" text(200), "The model for kinds of task that score 0.8 or more." "平均得分不低于 0.8 的任务类型使用的模型。";
    TOOL_GUARD "strategy.toolGuard" "adaptiveToolGuardEnabled" flag(false), "Deny a call that failed in several bad turns of the last day and has not worked since." "拒绝最近一天内在多个失败轮次中出错且此后未成功过的调用。";
    TOOL_GUARD_AT "strategy.toolGuardThreshold" "failedToolDenyThreshold" integer(3, 0, 100), "Bad turns before such a call is denied. 0 denies none." "出现多少个失败轮次后拒绝该调用。0 表示不拒绝。";

    SKILLS "skills.enabled" "" flag(true), "Draft skills for you to review, and count their use." "起草技能供你审核，并统计使用情况。";
    MIN_TOOL_CALLS "skills.minToolCalls" "SE_MIN_TOOL_CALLS" integer(5, 0, 10_000), "Calls that a stretch of work needs, if no error was fixed in it, to be worth a draft." "没有解决错误时，一段工作至少要有多少次调用才值得起草。";
    MAX_CANDIDATES "skills.maxCandidates" "SE_MAX_CANDIDATES" integer(20, 0, 500), "Drafting pauses while this many candidates wait for review." "待审核的候选达到此数量时暂停起草。";
    MAX_TRACE "skills.maxTraceChars" "SE_MAX_TRACE_CHARS" integer(2500, 200, 50_000), "Characters of trace that the drafting model sees." "起草模型看到的轨迹字符数。";
    MAX_OUTPUT "skills.maxOutputTokens" "SE_MAX_OUTPUT_TOKENS" integer(2000, 100, 100_000), "Tokens that the drafting model may write." "起草模型最多输出的 token 数。";
    THROTTLE "skills.throttleMs" "SE_THROTTLE_MS" integer(0, 0, 2_592_000_000), "The least time between drafting calls, in milliseconds." "两次起草调用的最短间隔（毫秒）。";
    MAX_SKILL "skills.maxChars" "SE_MAX_SKILL_CHARS" integer(5000, 200, 100_000), "Characters in a skill." "单个技能的字符上限。";
    IDLE_DAYS "skills.idleDays" "" integer(60, 1, 36_500), "Days unused after which a skill counts as idle." "闲置多少天后技能视为闲置。";
    MAX_ENABLED "skills.maxEnabled" "" integer(40, 1, 1000), "Enabled skills past which pawl advises merging. Each description costs context." "启用的技能超过此数量时建议合并。每条描述都占用上下文。";

    MIN_CHARS "baseline.minChars" "minChars" integer(800, 0, MILLION), "Characters before the first check." "首次检查前的字符数。";
    EVERY "baseline.every" "every" integer(200, 16, MILLION), "Characters between checks." "两次检查之间的字符数。";
    WINDOW "baseline.window" "window" integer(4096, 64, 16_384), "Characters that the block, line, k-gram and filler rules see." "块、行、k-gram 和填充规则查看的字符数。";
    KGRAM "baseline.kgram" "kgram" integer(64, 8, 16_384), "The length of the tail that `kgram-repeat` counts." "kgram-repeat 统计的尾部长度。";
    KGRAM_THRESHOLD "baseline.kgramThreshold" "kgramThreshold" integer(12, 2, MILLION), "Occurrences at which `kgram-repeat` fires." "kgram-repeat 触发所需的出现次数。";
    PERIOD_TAIL "baseline.periodTail" "periodTail" integer(1200, 64, 16_384), "Characters that `periodic-run` sees." "periodic-run 查看的字符数。";
    MIN_PERIOD "baseline.minPeriod" "minPeriod" integer(8, 2, 8192), "The shortest unit of `periodic-run`." "periodic-run 的最短单元。";
    MAX_PERIOD "baseline.maxPeriod" "maxPeriod" integer(400, 3, 8192), "The longest unit of `periodic-run`." "periodic-run 的最长单元。";
    MIN_UNITS "baseline.minUnits" "minUnits" integer(4, 2, MILLION), "Copies at which `periodic-run` fires." "periodic-run 触发所需的份数。";
    BLOCK_MIN "baseline.blockMin" "blockMin" integer(100, 2, 8192), "The block length of `block-repeat`." "block-repeat 的块长度。";
    BLOCK_COUNT "baseline.blockCount" "blockCount" integer(4, 2, 8192), "Evenly spaced copies at which `block-repeat` fires." "block-repeat 触发所需的等距份数。";
    LINE_MIN "baseline.lineMin" "lineMin" integer(10, 2, MILLION), "The shortest line that `line-repeat` counts." "line-repeat 统计的最短行。";
    LINE_COUNT "baseline.lineCount" "lineCount" integer(3, 2, MILLION), "Copies at which `line-repeat` fires." "line-repeat 触发所需的份数。";
    LINE_SHARE "baseline.lineShare" "lineShare" share(0.1), "The share of the window that those copies must fill." "这些重复行需占窗口的比例。";
    FILLER_RUN "baseline.fillerRun" "fillerRun" integer(400, 2, MILLION), "Spaces and punctuation in a row at which `filler-run` fires." "filler-run 触发所需的连续空白和标点数。";
}
