//! The little of the ONNX file format that our graph needs. Field numbers are those of `onnx.proto`.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use half::f16;

use crate::{Error, Result};

pub(super) const MICROSOFT: &str = "com.microsoft";
const IR_VERSION: i64 = 10;
const OPSET: i64 = 21;
/// Weights start on a page, so that the runtime can map them.
const ALIGNMENT: u64 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    F32 = 1,
    U8 = 2,
    I32 = 6,
    I64 = 7,
    F16 = 10,
}

pub(super) enum Attribute {
    Int(i64),
    Float(f32),
}

pub(super) enum Dimension {
    Fixed(usize),
    Named(&'static str),
}

/// A protocol buffer message.
#[derive(Default)]
struct Proto(Vec<u8>);

impl Proto {
    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    fn int(self, field: u64, value: i64) -> Self {
        self.varint(field << 3).varint(value as u64)
    }

    fn float(self, field: u64, value: f32) -> Self {
        let mut this = self.varint(field << 3 | 5);
        this.0.extend(value.to_le_bytes());
        this
    }

    fn bytes(self, field: u64, value: impl AsRef<[u8]>) -> Self {
        let mut this = self.varint(field << 3 | 2).varint(value.as_ref().len() as u64);
        this.0.extend(value.as_ref());
        this
    }

    fn each<T: AsRef<[u8]>>(self, field: u64, values: impl IntoIterator<Item = T>) -> Self {
        values.into_iter().fold(self, |this, value| this.bytes(field, value))
    }
}

impl AsRef<[u8]> for Proto {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

fn proto() -> Proto {
    Proto::default()
}

pub(super) fn data_path(graph: &Path) -> PathBuf {
    graph.with_extension("onnx.data")
}

/// A graph being written. Weights go straight to a second file, since a protocol buffer holds at most 2 GB.
pub(super) struct Graph {
    path: PathBuf,
    data: File,
    nodes: Vec<Proto>,
    initializers: Vec<Proto>,
    inputs: Vec<Proto>,
    outputs: Vec<Proto>,
}

impl Graph {
    pub fn create(path: &Path) -> Result<Self> {
        // The graph's presence says that its weights are whole, so an old one goes first and the new one comes last.
        if path.exists() {
            fs::remove_file(path).map_err(Error::io(path))?;
        }
        let data = File::create(data_path(path)).map_err(Error::io(path))?;
        Ok(Self { path: path.into(), data, nodes: vec![], initializers: vec![], inputs: vec![], outputs: vec![] })
    }

    pub fn input(&mut self, name: &str, element: Type, shape: &[Dimension]) {
        self.inputs.push(value_info(name, element, shape));
    }

    pub fn output(&mut self, name: &str, element: Type, shape: &[Dimension]) {
        self.outputs.push(value_info(name, element, shape));
    }

    /// Adds a node. An operator of another domain is written `domain.Operator`.
    pub fn node(&mut self, operator: &str, inputs: &[&str], outputs: &[&str], attributes: &[(&str, Attribute)]) {
        let (domain, operator) = operator.rsplit_once('.').unwrap_or(("", operator));
        let attributes = attributes.iter().map(|(name, value)| match *value {
            Attribute::Float(value) => proto().bytes(1, name).float(2, value).int(20, 1),
            Attribute::Int(value) => proto().bytes(1, name).int(3, value).int(20, 2),
        });
        let node = proto().each(1, inputs).each(2, outputs).bytes(3, format!("{operator}_{}", self.nodes.len()));
        self.nodes.push(node.bytes(4, operator).each(5, attributes).bytes(7, domain));
    }

    /// Adds a node with one output, and returns the output's name.
    pub fn apply(&mut self, operator: &str, inputs: &[&str], attributes: &[(&str, Attribute)]) -> String {
        let output = self.fresh_name();
        self.node(operator, inputs, &[&output], attributes);
        output
    }

    /// A name for an output of the next node.
    pub fn fresh_name(&self) -> String {
        format!("value_{}", self.nodes.len())
    }

    pub fn integers(&mut self, shape: &[usize], values: &[i64]) -> String {
        let (name, tensor) = self.tensor(Type::I64, shape);
        self.initializers.push(tensor.bytes(9, values.iter().flat_map(|v| v.to_le_bytes()).collect::<Vec<_>>()));
        name
    }

    pub fn floats(&mut self, element: Type, shape: &[usize], values: &[f32]) -> Result<String> {
        let bytes = if element == Type::F16 {
            values.iter().map(|&value| f16::from_f32(value).to_le_bytes()).collect::<Vec<_>>().into_flattened()
        } else {
            values.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().into_flattened()
        };
        self.weights(element, shape, &bytes)
    }

    pub fn weights(&mut self, element: Type, shape: &[usize], bytes: &[u8]) -> Result<String> {
        let path = data_path(&self.path);
        let offset = self.append(bytes).map_err(Error::io(&path))?;
        let location = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let place = [("location", location), ("offset", offset.to_string()), ("length", bytes.len().to_string())];
        let (name, tensor) = self.tensor(element, shape);
        self.initializers.push(tensor.each(13, place.map(|(k, v)| proto().bytes(1, k).bytes(2, v))).int(14, 1));
        Ok(name)
    }

    pub fn finish(self) -> Result<()> {
        let graph = proto().each(1, self.nodes).bytes(2, "llama").each(5, self.initializers);
        let graph = graph.each(11, self.inputs).each(12, self.outputs);
        let opsets = [("", OPSET), (MICROSOFT, 1)].map(|(domain, version)| proto().bytes(1, domain).int(2, version));
        let model = proto().int(1, IR_VERSION).bytes(2, "medrule").bytes(7, graph).each(8, opsets);
        let partial = self.path.with_extension("part");
        (self.data.sync_all())
            .and_then(|()| fs::write(&partial, model))
            .and_then(|()| fs::rename(&partial, &self.path))
            .map_err(Error::io(&self.path))
    }

    fn tensor(&self, element: Type, shape: &[usize]) -> (String, Proto) {
        let name = format!("constant_{}", self.initializers.len());
        let tensor = shape.iter().fold(proto(), |tensor, &side| tensor.int(1, side as i64));
        let tensor = tensor.int(2, element as i64).bytes(8, &name);
        (name, tensor)
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<u64> {
        let offset = self.data.stream_position()?.next_multiple_of(ALIGNMENT);
        self.data.seek(SeekFrom::Start(offset))?;
        self.data.write_all(bytes)?;
        Ok(offset)
    }
}

fn value_info(name: &str, element: Type, shape: &[Dimension]) -> Proto {
    let dimensions = shape.iter().map(|dimension| match dimension {
        Dimension::Fixed(size) => proto().int(1, *size as i64),
        Dimension::Named(name) => proto().bytes(2, name),
    });
    let tensor = proto().int(1, element as i64).bytes(2, proto().each(1, dimensions));
    proto().bytes(1, name).bytes(2, proto().bytes(1, tensor))
}
