// Preloaded into a process, it shifts the wall clock of every thread by the milliseconds in a file.
const { readFileSync } = process.getBuiltinModule('node:fs');

const realNow = Date.now;
const now = () => realNow() + Number(readFileSync(process.env.CLOCK_STEP_FILE, 'utf8'));

Date.now = now;
globalThis.Date = new Proxy(Date, {
  construct: (target, given, subclass) =>
    Reflect.construct(target, given.length > 0 ? given : [now()], subclass),
});
