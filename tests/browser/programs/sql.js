/* global initSqlJs */
export default () => initSqlJs({ locateFile: (name) => `node_modules/sql.js/dist/${name}` });
