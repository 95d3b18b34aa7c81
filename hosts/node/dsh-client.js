// pawl's part of DSH's web page: the settings panel, and a toast for each notice. DSH's loader takes it as it is.

window.__ModuleLoader__.load({
  id: "pawl",
  factory(require) {
    const { createElement, useCallback, useEffect, useState, useSyncExternalStore } = require("react");
    const { Toast } = require("@deepseek-ai/dsh-client-ui-primitives");

    /** A frame keeps the two pages' styles apart. It is made anew each time that the panel opens, in DSH's language and theme. */
    function Panel() {
      const [choices] = useState(() => {
        const root = document.documentElement;
        return new URLSearchParams({ embedded: "", language: root.lang, theme: getComputedStyle(root).colorScheme });
      });
      const style = { display: "block", width: "100%", height: "100%", minHeight: 320, border: 0 };
      return createElement("iframe", { title: "pawl", src: `/pawl/?${choices}`, style });
    }

    function onVisibilityChange(listener) {
      document.addEventListener("visibilitychange", listener);
      return () => document.removeEventListener("visibilitychange", listener);
    }

    /** Toasts share one place on the screen, so a later notice replaces an earlier one. */
    function Notices() {
      const [notice, setNotice] = useState();
      const onDone = useCallback(() => setNotice(undefined), []);
      // A browser allows six connections to a server, so hidden tabs must not each hold one.
      const isHidden = useSyncExternalStore(onVisibilityChange, () => document.hidden);
      useEffect(() => {
        if (isHidden) return;
        const stream = new EventSource("/pawl/api/notices");
        stream.onmessage = ({ data, timeStamp }) => setNotice({ key: timeStamp, text: JSON.parse(data).text });
        return () => stream.close();
      }, [isHidden]);
      return notice ? createElement(Toast, { ...notice, onDone }) : null;
    }

    return {
      inject: ["slots"],
      apply({ slots }) {
        const mount = (name, component, extra) => slots.inject(name, () => slots.register({ name, id: "pawl", ...extra }, component));
        mount("settings.section", Panel, { order: 100, label: () => "pawl" });
        mount("shell.overlay", Notices);
      },
    };
  },
});
