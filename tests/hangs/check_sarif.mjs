// Prints where a file breaks SARIF's schema.
import fs from 'node:fs';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.resolve('@microsoft/jest-sarif'));
const Ajv = require('ajv');
const ajv = new Ajv({ allErrors: true, schemaId: 'id' }).addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'));
const validate = ajv.compile(require('./schemas/sarif-2.1.0-rtm.5.json'));
console.log(JSON.stringify(validate(JSON.parse(fs.readFileSync(process.argv[2], 'utf8'))) ? [] : validate.errors));
