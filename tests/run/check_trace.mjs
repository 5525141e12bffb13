// Prints what the JSON Schema and Chrome DevTools' parser make of a trace.
import fs from 'node:fs';
import Ajv from 'ajv';
import '@paulirish/trace_engine/analyze-trace.mjs';
import { TraceModel } from '@paulirish/trace_engine';

const read = (path) => JSON.parse(fs.readFileSync(path, 'utf8'));
const trace = read(process.argv[2]);
const validate = new Ajv({ strictTypes: false, strictTuples: false }).compile(read(new URL('../../traces/trace.schema.json', import.meta.url)));
const errors = validate(trace) ? [] : [...new Set(validate.errors.map((error) => error.instancePath))];

const model = TraceModel.Model.createWithAllHandlers();
await model.parse(trace.traceEvents);
const { Renderer, Flows } = model.parsedTrace().data;
const slices = [...Renderer.entryToNode].filter(([event]) => event.ph === 'X');
const waits = slices.filter(([event, node]) => event.name === 'loop.wait' && node.parent?.entry.name === 'loop.turn');
console.log(JSON.stringify({ errors, slices: slices.length, waitsInsideTurns: waits.length, flows: Flows.flows.length }));
