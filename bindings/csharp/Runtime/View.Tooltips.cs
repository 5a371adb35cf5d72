using System;
using static Maniple.Interop;

namespace Maniple
{
    // What an ability would do, and where a value comes from.
    public unsafe partial class View
    {
        /// <summary><see cref="Status.Ok"/> if an activation meets its requirements now, or else why not.</summary>
        public Status CanActivate(in Request activation, ReadOnlySpan<Value> values = default)
        {
            fixed (Value* items = values)
            {
                var raw = activation.Raw(items, values.Length);
                return Refusal(Native.maniple_can_activate(Pointer, &raw));
            }
        }

        /// <summary>What an activation would do.</summary>
        public Preview Preview(in Request activation, ReadOnlySpan<Value> values = default)
        {
            Preview preview;
            fixed (Value* items = values)
            {
                var raw = activation.Raw(items, values.Length);
                Check(Native.maniple_preview(Pointer, &raw, &preview.raw, Size<Preview>(), null, 0, null));
            }
            return preview;
        }

        /// <summary>What an activation would cost, by attribute.</summary>
        public ReadOnlySpan<Value> Costs(in Request activation, ref Value[] buffer, ReadOnlySpan<Value> values = default)
        {
            Preview preview;
            nuint count;
            int status;
            do
            {
                fixed (Value* items = values, costs = buffer)
                {
                    var raw = activation.Raw(items, values.Length);
                    status = Native.maniple_preview(
                        Pointer, &raw, &preview.raw, Size<Preview>(), (ManipleValue*)costs, Capacity(buffer), &count);
                }
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>What a formula such as "2d6 + source.might" can come to.</summary>
        public Estimate Estimate(string formula, Entity source = default, Entity target = default, ReadOnlySpan<Value> values = default)
        {
            Estimate estimate;
            fixed (void* text = Utf8(formula), items = values)
                Check(Native.maniple_estimate(
                    Pointer, (byte*)text, source.Bits, target.Bits, (ManipleValue*)items, (nuint)values.Length, &estimate.raw, Size<Estimate>()));
            return estimate;
        }

        /// <summary>The base and the bounds of an entity's attribute.</summary>
        public Breakdown Breakdown(Entity entity, AttributeId attribute)
        {
            Breakdown result;
            Check(Native.maniple_breakdown(Pointer, entity.Bits, attribute.Number, &result.raw, Size<Breakdown>()));
            return result;
        }

        /// <summary>The modifiers on an entity's attribute, in the order in which they are folded.</summary>
        public ReadOnlySpan<Modifier> Modifiers(Entity entity, AttributeId attribute, ref Modifier[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Modifier* items = buffer) status = Native.maniple_modifiers(Pointer, entity.Bits, attribute.Number, (ManipleModifier*)items, Capacity(buffer), Size<Modifier>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }
    }
}
