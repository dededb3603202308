// Reading what providers send, in their own formats.
export { checkJson, findInJson, jsonIn, scalarText } from './json.ts';
export { Message } from './message.ts';
export { NoPlaceError, withValueAt } from './place.ts';
export { lastRefused, type Reading, type Rule, readProgress, readResult, readStatus } from './rule.ts';
export { fillPlaceholders, fillTemplate, TemplateError, type TemplateValues, templateValues } from './template.ts';
export { callbackUrlProblem, withUrlField, withUrlParam } from './url-field.ts';
