// What Node reports on a Linux without `statx`: the time of the last change in place of the birth time.
const fs = process.getBuiltinModule('node:fs');

for (const name of ['statSync', 'fstatSync']) {
  const stat = fs[name];
  fs[name] = (...args) => {
    const stats = stat(...args);
    return stats && Object.assign(stats, { birthtimeNs: stats.ctimeNs });
  };
}
process.getBuiltinModule('node:module').syncBuiltinESMExports();
