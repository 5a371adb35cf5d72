using System;
using static Maniple.Interop;

namespace Maniple
{
    // Reading one entity.
    public unsafe partial class View
    {
        [ThreadStatic]
        private static AbilityState[] abilities;

        public bool Contains(Entity entity) => HasTag(entity, default);

        /// <summary>Whether the entity exists, and has the tag or one of its children.</summary>
        public bool HasTag(Entity entity, TagId tag)
        {
            bool found;
            Check(Native.maniple_read_tag(Pointer, tag.Number, (ulong*)&entity, 1, &found));
            return found;
        }

        public float Attribute(Entity entity, AttributeId attribute)
        {
            float value;
            Check(Native.maniple_attribute(Pointer, entity.Bits, attribute.Number, &value));
            return value;
        }

        /// <summary>An entity's position, life, owner, cast and more.</summary>
        public UnitState Unit(Entity entity)
        {
            UnitState result;
            Check(Native.maniple_unit(Pointer, entity.Bits, &result.raw, Size<UnitState>()));
            return result;
        }

        /// <summary>All of an entity's attributes.</summary>
        public ReadOnlySpan<Value> Attributes(Entity entity, ref Value[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Value* items = buffer) status = Native.maniple_attributes(Pointer, entity.Bits, (ManipleValue*)items, Capacity(buffer), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>An entity's tags.</summary>
        public ReadOnlySpan<TagCount> Tags(Entity entity, ref TagCount[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (TagCount* items = buffer) status = Native.maniple_tags(Pointer, entity.Bits, (ManipleTagCount*)items, Capacity(buffer), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>An entity's abilities, with their cooldowns and charges.</summary>
        public ReadOnlySpan<AbilityState> Abilities(Entity entity, ref AbilityState[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (AbilityState* items = buffer) status = Native.maniple_abilities(Pointer, entity.Bits, (ManipleAbility*)items, Capacity(buffer), Size<AbilityState>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>One of an entity's abilities, or null if it lacks that.</summary>
        public AbilityState? Ability(Entity entity, AbilityId ability)
        {
            foreach (ref readonly var state in Abilities(entity, ref abilities))
                if (state.Id == ability) return state;
            return null;
        }

        /// <summary>An entity's effect instances.</summary>
        public ReadOnlySpan<EffectState> Effects(Entity entity, ref EffectState[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (EffectState* items = buffer) status = Native.maniple_effects(Pointer, entity.Bits, (ManipleEffect*)items, Capacity(buffer), Size<EffectState>(), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>The parameters of an entity's grant of an ability.</summary>
        public ReadOnlySpan<Value> GrantParams(Entity entity, AbilityId ability, ref Value[] buffer)
        {
            nuint count;
            int status;
            do
            {
                fixed (Value* items = buffer) status = Native.maniple_grant_params(Pointer, entity.Bits, ability.Number, (ManipleValue*)items, Capacity(buffer), &count);
            } while (Grew(status, ref buffer, count));
            return buffer.AsSpan(0, (int)count);
        }

        /// <summary>The entity that an actor is bound to, or none.</summary>
        public Entity BoundEntity(ulong actor)
        {
            ulong bits = 0;
            var status = Native.maniple_bound_entity(Pointer, actor, &bits);
            Check((Status)status == Status.NotFound ? 0 : status);
            return new Entity(bits);
        }

        /// <summary>Copies an entity's lasting state, for <see cref="Request.RestoreState"/>.</summary>
        public Snapshot Snapshot(Entity entity)
        {
            ManipleSnapshot* snapshot;
            Check(Native.maniple_snapshot(Pointer, entity.Bits, &snapshot));
            return new Snapshot(snapshot);
        }

        /// <summary>Copies what a damage definition reads of a source now, for a later hit.</summary>
        public CapturedSource CaptureSource(DamageId definition, Entity source)
        {
            ManipleCapturedSource* captured;
            Check(Native.maniple_capture_source(Pointer, definition.Number, source.Bits, &captured));
            return new CapturedSource(captured);
        }
    }
}
