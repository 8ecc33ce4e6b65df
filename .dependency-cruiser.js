// The layers of docs/architecture.md. Imports of types count too.
const LAYERS = ['app', 'services', 'adapters', 'domain', 'engine', 'lib'];
const OUTSIDERS = '^src/(client|console|sandbox)/';
const PLUGINS = '^(strategies|jobs)/';

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    forbid('no-cycle', {}, { circular: true }),
    { ...forbid('no-folder-cycle', {}, { circular: true }), scope: 'folder' },
    // The rule above does not see a cycle between a folder and one inside it. These two rule that out.
    forbid(
      'no-import-of-parent-folder',
      { path: '^(src/.+)/[^/]+/[^/]+$', pathNot: '^src/lib/' },
      { path: '^$1/[^/]+$' },
    ),
    forbid('lib-root-comes-first', { path: '^src/lib/[^/]+$' }, { path: '^src/lib/.+/' }),

    ...LAYERS.slice(1).map((layer, place) =>
      forbid(
        `${layer}-imports-upward`,
        { path: `^src/${layer}/` },
        { path: `^src/(${LAYERS.slice(0, place + 1).join('|')})/` },
      ),
    ),
    forbid('only-app-imports-plugins', { path: '^src/(?!app/)' }, { path: PLUGINS }),
    forbid('plugins-import-no-app', { path: PLUGINS }, { path: '^src/app/' }),
    forbid(
      'outsiders-import-lib',
      { path: OUTSIDERS },
      { path: '^src/(app|services|adapters|engine|domain/(?!views))' },
    ),
    forbid(
      'outsiders-import-views-as-types',
      { path: OUTSIDERS },
      { path: '^src/domain/', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'only-the-sandbox-commands-import-outsiders',
      { pathNot: [OUTSIDERS, '^src/app/cli/(demo|sandbox)'] },
      { path: OUTSIDERS },
    ),

    forbid(
      'engine-is-used-by-its-verbs',
      { pathNot: '^src/engine/' },
      { path: '^src/engine/(runner|transitions|retry-run|backlog)', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'only-the-store-holds-sql',
      { pathNot: '^src/adapters/store/' },
      { path: 'node_modules/(@types/)?(kysely|mysql2|better-sqlite3)/' },
    ),
    forbid(
      'workers-touch-no-database',
      { path: '^(strategies|src/adapters/(suppliers|platforms))/' },
      { path: '^src/(adapters/store|services)/' },
    ),
    forbid('no-unresolved', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
