use super::Rules;
use super::check::{number, optional};
use crate::definition_error::{At, Checked};
use crate::{AttributeId, Magnitude, Operand, ParamId};

#[derive(Clone, Copy, Debug)]
pub enum OperandRule {
    Source(AttributeId),
    Target(AttributeId),
    Param(ParamId),
}

#[derive(Clone, Debug)]
pub struct MagnitudeRule {
    pub operand: Option<OperandRule>,
    pub base: f32,
    pub scale: f32,
    /// Where an application keeps the resolved value. A constant is not kept.
    pub captured_at: u16,
}

impl MagnitudeRule {
    /// Compiles a magnitude and, unless it is a constant, gives it the next place among `captured`.
    pub(super) fn compile(
        authored: &Magnitude,
        rules: &mut Rules,
        captured: &mut u16,
    ) -> Checked<Self> {
        let operand = optional(&authored.of, |operand| match operand {
            Operand::Source(name) => rules.attribute(name).map(OperandRule::Source),
            Operand::Target(name) => rules.attribute(name).map(OperandRule::Target),
            Operand::Param(name) => {
                rules.params.intern(name).map(ParamId::from_bits).map(OperandRule::Param)
            }
        });
        let Some(operand) = operand.at("of")? else {
            return Ok(Self {
                operand: None,
                base: number(authored.base)?,
                scale: 1.0,
                captured_at: 0,
            });
        };
        *captured += 1;
        Ok(Self {
            operand: Some(operand),
            base: number(authored.base).at("base")?,
            scale: number(authored.scale).at("scale")?,
            captured_at: *captured - 1,
        })
    }

    /// The value for an application that captured these values.
    #[inline]
    pub fn value(&self, captured: &[f32]) -> f32 {
        if self.operand.is_some() { captured[usize::from(self.captured_at)] } else { self.base }
    }
}
