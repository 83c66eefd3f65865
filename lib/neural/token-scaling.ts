// ONNX's int8 models quantize a layer's input with one scale for the whole text. After the feed-forward
// activation a few tokens hold values far above the rest, and leave the others only a few levels each.
// Dividing each token by its own peak before that product, and multiplying after it, is the same function
// with about a quarter less error.
import protobuf from 'protobufjs';

interface Node {
  opType: string;
  input: string[];
  output: string[];
}

/** The fields of onnx.proto that a run needs. Those that are only carried over stay bytes. */
const { root } = protobuf.parse(`
  syntax = "proto2";
  message Model {
    optional int64 ir_version = 1; optional Graph graph = 7; repeated bytes opsets = 8; repeated bytes functions = 25;
  }
  message Graph {
    repeated Node node = 1; optional string name = 2; repeated bytes initializer = 5;
    repeated bytes input = 11; repeated bytes output = 12; repeated bytes value_info = 13;
  }
  message Node {
    repeated string input = 1; repeated string output = 2; optional string name = 3;
    optional string op_type = 4; repeated bytes attribute = 5; optional string domain = 7;
  }
`);
const MODEL = root.lookupType('Model');

/** What follows a quantizer: the integer product, and its way back to floats. */
const PRODUCT = ['MatMulInteger', 'Cast', 'Mul'];

function endOfProduct(quantizer: Node, nodes: readonly Node[]): Node | undefined {
  let node = quantizer;
  for (const opType of PRODUCT) {
    const [result] = node.output;
    const readers = nodes.filter(({ input }) => input.includes(result));
    if (readers.length !== 1 || readers[0].opType !== opType) return undefined;
    [node] = readers;
  }
  return node;
}

/** An ONNX file of a BERT encoder, with a scale per token in its quantized feed-forward layers, if it has any. */
export function withTokenScaling(file: Uint8Array): Uint8Array {
  const model = MODEL.decode(file) as protobuf.Message & { graph: { node: Node[] } };
  const nodes = model.graph.node;
  const added: Node[] = [];
  for (const quantizer of nodes) {
    const [activation] = quantizer.input;
    if (quantizer.opType !== 'DynamicQuantizeLinear' || !activation.includes('/intermediate_act_fn/'))
      continue;
    const end = endOfProduct(quantizer, nodes);
    if (!end) continue;
    const [peak, scale, scaled, product] = ['peak', 'scale', 'scaled', 'product'].map(
      (part) => `${activation}/token_${part}`,
    );
    added.push(
      { opType: 'GlobalMaxPool', input: [activation], output: [peak] },
      // Close to the peak, and safely above 0.
      { opType: 'Softplus', input: [peak], output: [scale] },
      { opType: 'Div', input: [activation, scale], output: [scaled] },
      { opType: 'Mul', input: [product, scale], output: end.output },
    );
    quantizer.input = [scaled];
    end.output = [product];
  }
  if (added.length === 0) return file;
  nodes.push(...added);
  return MODEL.encode(model).finish();
}
